# Run gnuplot on this file, in this folder, to draw the SVG and the PNG again.
stem = './bench'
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
    " size 880,1110 font 'sans-serif,12' noenhanced background '#ffffff'"
set output stem . '.' . picture
set title 'NVIDIA H100 80GB HBM3, CUDA 13.0.88'
rows = 48
set xlabel "rate ÷ the peer's rate"
set xrange [0:*]
set yrange [rows - 0.4:-0.6]
set offsets 0, 0.1, 0, 0
set ytics scale 0
unset grid
set grid xtics linetype -1 linecolor rgb '#e4e4e4'
set lmargin 32
set key below height 1 Left reverse
set linetype 7 linecolor rgb '#999999'
set linetype cycle 8
set style fill solid 0.55 noborder
set arrow 1 from 1, graph 0 to 1, graph 1 nohead linecolor rgb grey front
worst(i) = valid(i) ? sprintf('; worst %.3f at %s', column(i), strcol(i + 1)) : ''
plot data using 3:0:(0):3:($0 - 0.36):($0 + 0.36):10:ytic(1) with boxxyerror \
        linecolor variable notitle, \
    data using 4:0:($5 - $4):(0) with vectors nohead linewidth 2 linecolor rgb 'black' \
        title '95% interval', \
    data using 6:0 with points pointtype 12 linecolor rgb 'black' \
        title 'target on an H100 or H200', \
    data using (0):0:(sprintf('%.3f × %s', $3, strcol(2)).worst(11)) \
        with labels left offset 0.6, 0 font ',10' notitle
}
