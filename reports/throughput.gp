# $rates: the work of a problem, its rate, the number of its config. Also set: configs, names, work, rate.
set logscale x
set xlabel work
set ylabel rate
set yrange [0 : *]
set format x '%.1s%c'
set key at screen 0.5, 1 top center vertical maxrows (configs + 1) / 2
set tmargin 1.5 + 1.2 * ((configs + 1) / 2)
plot for [i = 1 : configs] $rates using 1:($3 == i ? $2 : NaN) with points linetype i title word(names, i)
