# The reference triad's rate against the size of its arrays.
eval chart(760, 380)
data = "triad-size.csv"
set title "The reference, repeated on the same arrays, on an " . card(data)
set xlabel "MB in the three arrays"
set ylabel "GB/s"
set logscale x 10
set xrange [0.6:3000]
set yrange [0:*]
sheet_gbs = listed_gbs(data)
set key bottom right

plot sheet_gbs linestyle 9 title (sheet_gbs > 0 ? "data sheet, DRAM" : ""), \
    data using "total_mb":"gb_per_s" with linespoints linetype 1 title "measured"
