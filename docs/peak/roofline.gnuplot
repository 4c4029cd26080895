# Run gnuplot on this file, in this folder, to draw the SVG and the PNG again.
stem = './roofline'
data = stem . '.csv'
set encoding utf8
set datafile separator ','
set datafile columnheaders
grey = '#777777'
colours = '#0072b2 #e69f00 #009e73 #d55e00 #cc79a7 #56b4e9 #000000 #999933'
do for [i = 1:8] { set linetype i linecolor rgb word(colours, i) linewidth 2 pointtype 7 }
set border 3 linecolor rgb grey
set tics nomirror out textcolor rgb 'black'
set grid ytics linetype -1 linecolor rgb '#e4e4e4'
png = strstrt(GPVAL_TERMINALS, 'pngcairo') ? 'pngcairo' : 'png'

do for [picture in 'svg png'] {
eval 'set terminal ' . (picture eq 'svg' ? 'svg' : png) . \
    " size 1000,560 font 'sans-serif,12' noenhanced background '#ffffff'"
set output stem . '.' . picture
set title 'NVIDIA H100 80GB HBM3: measured roofline'
set logscale xy; set xtics 0.0625, 4; set mxtics 1; set format y '%.0f'
set xlabel 'FLOPs for each byte'; set ylabel 'GFLOPS'
set xrange [0.0625:2436.29]; set yrange [200.814:3.91392e+06]
set key outside right top Left reverse spacing 1.3
set samples 2
plot \
    '+' using (609.071):(1.95696e+06):(1827.21):(0) with vectors nohead linetype 1 title 'tensor-fp8  1957.0 TFLOPS', \
    '+' using (279.974):(899564):(2156.31):(0) with vectors nohead linetype 2 title 'tensor-fp16  899.6 TFLOPS', \
    '+' using (155.111):(498375):(2281.18):(0) with vectors nohead linetype 3 title 'tensor-tf32  498.4 TFLOPS', \
    '+' using (42.6098):(136906):(2393.68):(0) with vectors nohead linetype 4 title 'fma-fp16  136.9 TFLOPS', \
    '+' using (20.9076):(67176.7):(2415.38):(0) with vectors nohead linetype 5 title 'fma-fp32  67.2 TFLOPS', \
    '+' using (10.4863):(33692.9):(2425.8):(0) with vectors nohead linetype 6 title 'fma-fp64  33.7 TFLOPS', \
    '+' using (0.0625):(2097.16):(58.2594):(1.95487e+06) with vectors nohead linecolor rgb grey dashtype 3 title 'shared  33554.5 GB/s', \
    '+' using (0.0625):(463.531):(263.804):(1.9565e+06) with vectors nohead linecolor rgb grey dashtype 2 title 'l2  7416.5 GB/s', \
    '+' using (0.0625):(200.814):(609.009):(1.95676e+06) with vectors nohead linecolor rgb grey dashtype 1 title 'dram  3213.0 GB/s', \
    data using 'flops_per_byte':(strcol('series') eq 'sweep' ? column('gflops') : NaN) \
        with points linetype 7 title 'sweep in fp32'
}
