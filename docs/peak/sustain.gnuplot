# Run gnuplot on this file, in this folder, to draw the SVG and the PNG again.
stem = './sustain'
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
    " size 1000,640 font 'sans-serif,12' noenhanced background '#ffffff'"
set output stem . '.' . picture
reasons = 'throttled: power cap'
throttled(x) = strcol('throttled_by') ne 'none' && strcol('throttled_by') ne ''
set key bottom right; set xlabel 'seconds'; set lmargin 10
set xrange [0:10.0025]; set yrange [0:*]; set offsets 0, 0, graph 0.05, 0
set multiplot layout 2,2 title 'NVIDIA H100 80GB HBM3: wgmma-fp16, sustained'
set ylabel 'TFLOPS'
y(name) = column(name) * 1e-12
plot data using 'time_s':(y('rate')) with lines linetype 1 notitle, \
    data using 'time_s':(throttled(0) ? y('rate') : NaN) \
        with points linetype 4 pointsize 0.5 title reasons
unset key
set ylabel 'clock, MHz'
y(name) = column(name) * 1
plot data using 'time_s':(y('clock_mhz')) with lines linetype 1 notitle, \
    data using 'time_s':(throttled(0) ? y('clock_mhz') : NaN) \
        with points linetype 4 pointsize 0.5 title reasons
unset key
set ylabel 'power, W'
y(name) = column(name) * 1
plot data using 'time_s':(y('power_w')) with lines linetype 1 notitle, \
    data using 'time_s':(throttled(0) ? y('power_w') : NaN) \
        with points linetype 4 pointsize 0.5 title reasons
unset key
set ylabel 'temperature, C'
y(name) = column(name) * 1
plot data using 'time_s':(y('temperature_c')) with lines linetype 1 notitle, \
    data using 'time_s':(throttled(0) ? y('temperature_c') : NaN) \
        with points linetype 4 pointsize 0.5 title reasons
unset key
unset multiplot
}
