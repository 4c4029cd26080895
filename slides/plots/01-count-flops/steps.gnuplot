# The time of `loop` by its blocks, and of `matmul` by k.
eval chart(760, 360)
data = "count-times.csv"
set multiplot layout 1, 2 title "On an " . card(data)
set ylabel "ms"
set yrange [0:*]
set offsets 0.6, 0.6, graph 0.1, 0
set boxwidth 0.7
set style fill solid noborder
unset key

# The value in a word such as blocks=132.
size(i) = (setting = word(strcol("sizes"), i), setting[strstrt(setting, "=") + 1:*])
do for [kernel in "loop matmul"] {
    set xlabel kernel eq "loop" ? "blocks of loop" : "k, in matmul"
    rows = sprintf("< grep -E '^(kernel|%s),' %s", kernel, data)
    plot rows using 0:"time_ms":xticlabels(size(kernel eq "loop" ? 1 : 3)) with boxes linetype 1
}
unset multiplot
