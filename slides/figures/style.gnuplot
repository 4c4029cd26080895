# What every figure shares. `make figures` loads it first, with `figure` set to the output's path
# and $KIT to the top of the checkout.
# A script starts with `eval chart(width, height)` or `eval drawing(width, height)`, in pixels.
set encoding utf8
set datafile separator ","
set datafile columnheaders

# These four stay distinct to colour-blind readers.
blue = "#0072b2"; orange = "#e69f00"; green = "#009e73"; red = "#d55e00"
pale_blue = "#b9dcf2"; pale_orange = "#fbe3b0"; pale_green = "#b5e6d7"; pale_red = "#f6c6a8"
white = "#ffffff"; faint = "#e4e4e4"; grey = "#777777"

set linetype 1 linecolor rgb blue linewidth 2 pointtype 7 pointsize 0.7
set linetype 2 linecolor rgb orange linewidth 2 pointtype 5 pointsize 0.7
set linetype 3 linecolor rgb green linewidth 2 pointtype 9 pointsize 0.9
set linetype 4 linecolor rgb red linewidth 2 pointtype 13 pointsize 0.9
set style line 9 linecolor rgb grey linewidth 1.5 dashtype 2 # a model or a limit

canvas(width, height) = sprintf("set terminal svg size %d,%d font 'sans-serif,13' noenhanced \
background '%s'; set output figure;", width, height, white)

chart_height(height) = height # the slides have their own
chart(width, height) = canvas(width, chart_height(height)) . "set border 3 linecolor rgb grey; \
set tics nomirror out textcolor rgb 'black'; set grid ytics linetype -1 linecolor rgb faint;"

# The card, from the first line of a file of measurements.
card(file) = system("sed -n '1s/^# \\([^,]*\\),.*/\\1/p' " . file)

# That card's bandwidth on its data sheet, or NaN, which draws nothing, if common/cards.ini lacks it.
listed_gbs(file) = real(system("awk -v card='" . card(file) . "' " . \
    '-f "$KIT/slides/figures/listed.awk" "$KIT/common/cards.ini"'))

# A drawing's coordinates are pixels from the top left corner. It ends with `plot NaN`.
drawing(width, height) = canvas(width, height) . sprintf("unset border; unset tics; unset key; \
set margins 0,0,0,0; set xrange [0:%d]; set yrange [%d:0];", width, height)

box(x, y, width, height, color) = sprintf("set object rectangle from %f,%f to %f,%f \
fillcolor rgb '%s' fillstyle solid border rgb grey linewidth 0.6;", \
    x, y, x + width, y + height, color)
text(x, y, words) = sprintf("set label '%s' at %f,%f left front;", words, x, y)
centered(x, y, words) = sprintf("set label '%s' at %f,%f center front;", words, x, y)
cell(x, y, width, height, color, words) = box(x, y, width, height, color) . \
    centered(x + width / 2.0, y + height / 2.0, words)
arrow(x1, y1, x2, y2) = sprintf("set arrow from %f,%f to %f,%f head filled size first 9,22 fixed \
linewidth 1.3 front;", x1, y1, x2, y2)

pale(i) = i == 0 ? pale_blue : i == 1 ? pale_orange : i == 2 ? pale_green : pale_red
