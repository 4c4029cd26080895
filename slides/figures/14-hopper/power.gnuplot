# The rate of the wgmma loop as it goes on running, by its inputs.
eval chart(760, 380)
data = "wgmma-power.csv"
set title "wgmma in fp16 on an " . card(data)
set xlabel "milliseconds without a pause"
set ylabel "TFLOPS"
set logscale x 10
set xrange [6:4000]
set yrange [0:*]
set offsets 0, 0, graph 0.05, 0
set key bottom left reverse Left

array inputs[3] = ["zeros", "small integers", "random"]
plot for [i = 1:3] data using "busy_ms":(strcol("inputs") eq inputs[i] ? column("tflops") : NaN) \
    with linespoints linetype i title inputs[i]
