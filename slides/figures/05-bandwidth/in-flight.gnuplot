# The coalesced triad's rate against the bytes that an SM has in flight.
eval chart(760, 400)
data = "triad-width.csv"
set title "The coalesced triad on an " . card(data)
set xlabel "bytes of loads in flight on an SM"
set ylabel "GB/s"
set logscale x 2
set xrange [850:80000]
set yrange [0:*]
set offsets 0, 0, graph 0.05, 0
sheet_gbs = listed_gbs(data)
set key bottom right

rate(width) = column("access_bytes") == width ? column("gb_per_s") : NaN
plot sheet_gbs linestyle 9 title (sheet_gbs > 0 ? "data sheet" : ""), \
    for [i = 0:2] data using "bytes_in_flight_per_sm":(rate(4 * 2 ** i)) \
        with linespoints linetype i + 1 title sprintf("%d-byte accesses", 4 * 2 ** i)
