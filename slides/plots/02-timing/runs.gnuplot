# The time of each of a kernel's first launches.
eval chart(760, 360)
data = "timer-runs.csv"
set title "The same launch, again and again, on an " . card(data)
set xlabel "launch"
set ylabel "µs"
set yrange [0:*]
set xtics 1
set xrange [0.4:11.6]
set offsets 0, 0, graph 0.1, 0
set boxwidth 0.7
set style fill solid noborder
unset key
plot data every ::1 using ($0 + 1):(1000 * column("time_ms")) with boxes linetype 1
