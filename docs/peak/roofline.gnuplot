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
set xrange [0.0625:2463.77]; set yrange [196.271:3.86852e+06]
set key outside right top Left reverse spacing 1.3
set samples 2
plot \
    '+' using (615.942):(1.93426e+06):(1847.83):(0) with vectors nohead linetype 1 title 'tensor-fp8  1934.3 TFLOPS', \
    '+' using (288.717):(906666):(2175.05):(0) with vectors nohead linetype 2 title 'tensor-fp16  906.7 TFLOPS', \
    '+' using (158.688):(498334):(2305.08):(0) with vectors nohead linetype 3 title 'tensor-tf32  498.3 TFLOPS', \
    '+' using (44.2368):(138918):(2419.53):(0) with vectors nohead linetype 4 title 'fma-fp16  138.9 TFLOPS', \
    '+' using (21.2315):(66673.8):(2442.54):(0) with vectors nohead linetype 5 title 'fma-fp32  66.7 TFLOPS', \
    '+' using (10.6494):(33442.6):(2453.12):(0) with vectors nohead linetype 6 title 'fma-fp64  33.4 TFLOPS', \
    '+' using (0.0625):(2081.48):(58.0171):(1.93218e+06) with vectors nohead linecolor rgb grey dashtype 3 title 'shared  33303.6 GB/s', \
    '+' using (0.0625):(464.579):(260.154):(1.9338e+06) with vectors nohead linecolor rgb grey dashtype 2 title 'l2  7433.3 GB/s', \
    '+' using (0.0625):(196.271):(615.879):(1.93406e+06) with vectors nohead linecolor rgb grey dashtype 1 title 'dram  3140.3 GB/s', \
    data using 'flops_per_byte':(strcol('series') eq 'sweep' ? column('gflops') : NaN) \
        with points linetype 7 title 'sweep in fp32'
}
