# $nights: time of day, measured time, time without drift. $shifts: where changes are.
# Also set: unit, corrected, first, last, least, most.
set xdata time
set timefmt '%s'
span = last - first
set format x (span < 600 ? '%H:%M:%S' : span < 3 * 86400 ? '%m-%d %H:%M' : '%Y-%m-%d')
set xrange [first - span / 50 - 1 : last + span / 50 + 1]
grain = span < 600 ? 1 : span < 3 * 86400 ? 60 : 86400
spacing = grain * (1 + floor(span / 6 / grain))
set xtics spacing
unset mxtics
set yrange [least : most]
set ylabel unit
plot $nights using 1:2 with lines linetype (corrected ? 7 : 1) title 'measured', \
  $nights using 1:(corrected ? $3 : NaN) with lines linetype 1 linewidth 2 title (corrected ? 'without drift' : ''), \
  $shifts using 1:2 with linespoints linetype 2 pointsize 1.2 dashtype 2 title 'change'
