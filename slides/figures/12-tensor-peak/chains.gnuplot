# The share of the tensor peak against warps x chains.
eval chart(760, 380)
data = "tensor-chains.csv"
set title "mma.sync in fp16 on an " . card(data)
set xlabel "independent products on an SM (warps × chains)"
set ylabel "% of the peak"
set logscale x 2
set xrange [0.8:128]
set yrange [0:105]
set key top left reverse Left

array marks[3] = [7, 4, 8] # hollow and growing, since many points coincide
plot for [i = 0:2] data \
    using (column("warps_per_sm") * 2 ** i): \
        (column("chains") == 2 ** i ? column("percent_of_peak") : NaN) \
    with points linetype i + 1 pointtype marks[i + 1] pointsize 0.7 + 0.4 * i \
    title sprintf("%d chain%s in a warp", 2 ** i, i ? "s" : "")
