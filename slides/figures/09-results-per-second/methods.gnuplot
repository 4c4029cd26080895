# Each method's results a second against its GFLOPS, for windows of 256.
eval chart(760, 380)
data = "window-methods.csv"
set title "The same 2²⁶ window sums in five ways, on an " . card(data)
set xlabel "GFLOPS"
set ylabel "Mresults/s"
set xrange [0:*]
set yrange [0:*]
set offsets 0, graph 0.05, graph 0.1, 0
unset key

# The two that add each window are close together, so their names are placed apart.
gflops(_) = column("w") == 256 ? column("gflops") : NaN
place(name) = name eq "add each window" ? 1 : name eq "add each window in shared memory" ? 2 : 0
at(i) = place(strcol("method")) == i ? gflops(0) : NaN
plot data using (gflops(0)):"mresults_per_s" with points linetype 1 pointsize 1.1, \
    data using (at(0)):"mresults_per_s":"method" with labels left offset 0.5, 0.8, \
    data using (at(1)):"mresults_per_s":"method" with labels right offset 0, 0.8, \
    data using (at(2)):"mresults_per_s":("the same, from a tile") \
        with labels center offset 0, 0.9
