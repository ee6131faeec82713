# $changes: row, change, low, high, verdict, case. Also set: label_share, rows, least, most.
set xrange [least - (most - least) / 20.0 : most + (most - least) / 20.0]
set yrange [-0.7 : rows - 0.3]
set xlabel 'change of time: faster to the left, slower to the right'
set format x '%+g%%'
magnitude = 10.0 ** floor(log10(most - least))
set xtics magnitude * ((most - least) / magnitude < 2.5 ? 0.5 : (most - least) / magnitude < 5 ? 1 : 2)
set lmargin at screen label_share
set ytics scale 0 font ',11'
set yzeroaxis linetype -1
set errorbars 0.6
only(verdict) = strcol(5) eq verdict ? column(2) : NaN
plot $changes using (0):1:ytic(6) with dots notitle, \
  '' using (only('regressed')):1:3:4 with xerrorbars linetype 2 title 'regressed', \
  '' using (only('improved')):1:3:4 with xerrorbars linetype 1 pointtype 11 title 'improved', \
  '' using (only('inconclusive')):1:3:4 with xerrorbars linetype 5 pointtype 13 title 'inconclusive', \
  '' using (only('unchanged')):1:3:4 with xerrorbars linetype 7 pointtype 6 title 'unchanged'
