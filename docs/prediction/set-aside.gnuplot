# Run gnuplot on this file, in this folder, to draw predicted against measured times again.
set terminal svg size 640,600 font 'sans-serif,13' noenhanced background '#ffffff'
set output 'set-aside.svg'
set datafile separator ','
set datafile columnheaders
set logscale xy
set size square
set xrange [0.01:100]
set yrange [0.01:100]
set xlabel 'measured on an H100, ms'
set ylabel 'predicted, ms'
set key top left Left reverse
measured(is_answer) = (column('measured_ratio') > 0) == is_answer ? column('measured_ms') : NaN
plot '+' using 1:(0.7 * $1):(1.3 * $1) with filledcurves fillcolor rgb '#e8e8e8' title 'within 30%', \
    'set-aside.csv' using (measured(1)):'predicted_ms' pointtype 7 pointsize 0.5 linecolor rgb '#0072b2' \
        title 'answers to labs', \
    'set-aside.csv' using (measured(0)):'predicted_ms' pointtype 9 pointsize 0.6 linecolor rgb '#d55e00' \
        title 'other kernels'
