# $cases: FLOPs per byte, TFLOP/s, the roof's TFLOP/s, which roof. Also set: least, most.
set logscale xy
set xrange [least / 2.0 : most * 2]
set xlabel 'FLOPs per byte'
set ylabel 'TFLOP/s'
set format '%g'
only(roof) = strcol(4) eq roof ? column(2) : NaN
plot $cases using 1:3:($1 / 1.12):($1 * 1.12) with xerrorbars linetype 7 pointtype -1 linewidth 2 title 'roof', \
  '' using 1:(only('compute')) with points linetype 1 title 'bound by compute', \
  '' using 1:(only('memory')) with points linetype 2 title 'bound by memory'
