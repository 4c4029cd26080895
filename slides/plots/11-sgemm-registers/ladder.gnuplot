# SGEMM through labs 10 and 11, beside cuBLAS. Each kernel is at the size that its lab grades.
tiled = "../../10-sgemm-tiled/measured/"

# Fields are counted from the end of the line, since the sizes have commas in them.
field(file, back) = system(sprintf("awk -F, '/^sgemm/ { print int($(NF - %d) + 0.5) }' %s", back, file))
rate(file) = field(file, 4)
peer_rate(file) = field(file, 3)

set print $rates
print "step,gflops"
print "a thread for each result," . rate(tiled . "starter.csv")
print "lab 10: shared memory," . rate(tiled . "reference.csv")
print "lab 11: registers," . rate("reference.csv")
print "cuBLAS," . peer_rate("reference.csv")
set print

eval bars("$rates", "gflops")
set title "Matrix products in fp32, on an " . card("reference.csv")
set xlabel "GFLOPS (top two: 2048³; others: 4096² × 2048)"
name(unused) = strcol("step")
eval plot_bars
