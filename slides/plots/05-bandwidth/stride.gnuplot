# The triad's rate against the floats that a thread owns.
data = "triad-stride.csv"
eval bars(data, "gb_per_s")
set title "The triad on an " . card(data)
set xlabel "GB/s"
name(unused) = "chunks of " . strcol("chunk")
eval plot_bars
