# SGEMM at 4096 through labs 10 and 11, beside cuBLAS.
tiled = "../../10-sgemm-tiled/measured/reference.txt"
field(file, i) = system(sprintf("awk '/^sgemm 4096/ { print $%d }' %s", i, file))
set print $rates
print "step,gflops"
print "a thread for each result," . field("starter.txt", 4)
print "lab 10: shared memory," . field(tiled, 4)
print "lab 11: registers," . field("reference.txt", 4)
print "cuBLAS," . field("reference.txt", 6)
set print

eval bars("$rates", "gflops")
set title "4096 × 4096 matrices in fp32, on an " . card("reference.txt")
set xlabel "GFLOPS" . (card(tiled) eq card("reference.txt") ? "" : " (lab 10 on an " . card(tiled) . ")")
name(unused) = strcol("step")
eval plot_bars
