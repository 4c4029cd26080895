# The time of the window sums with each flaw.
data = "window-flaws.csv"
eval bars(data, "time_ms")
set title "Prefix sums on an " . card(data)
set xlabel "ms"
name(unused) = strcol("flaw")
eval plot_bars
