# Loaded after slides/figures/style.gnuplot: what the slides' plots share.
chart_height(height) = 360

# A bar for each line of `data`, from the top down. A script starts with `eval bars(data, column)`,
# defines name(unused) to label a line, and ends with `eval plot_bars`.
bars(data, value) = chart(760, 360) . sprintf('bar_data = "%s"; bar_value = "%s";', data, value) . \
    "set grid xtics noytics; set ytics scale 0; set style fill solid noborder; unset key; \
    set xrange [0:*]; set yrange [*:*] reverse; set autoscale yfix; set offsets 0, graph 0.1, 0.3, 0.3;"
plot_bars = "plot bar_data using (column(bar_value) / 2):0:(column(bar_value) / 2):(0.33):yticlabels(name(0)) \
    with boxxyerror linetype 1, \
    bar_data using (column(bar_value)):0:(strcol(bar_value)) with labels left offset 0.5, 0"
