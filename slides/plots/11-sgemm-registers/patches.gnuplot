# SGEMM's rate after each change to the patch.
data = "sgemm-patches.csv"
eval bars("< sed -n '1,7p; 9p; $p' " . data, "gflops")
set title "SGEMM on an " . card(data)
set xlabel "GFLOPS"
name(unused) = column(0) == 6 ? "and room for 3 blocks" : column("depth") == 8 ? "and tiles 8 deep" : \
    strcol("early_fetch") eq "yes" ? "and fetched early" : \
    strcol("split") eq "yes" ? "and split" : "patches of " . strcol("patch")
eval plot_bars
