# The GEMM's rate by the stages in its ring.
data = "hopper-ring.csv"
eval bars("< grep -E '^(stages|[0-9],0,down,4096),' " . data, "tflops")
set title "4096³ in fp16 on an " . card(data)
set xlabel "TFLOPS"
name(unused) = strcol("stages") . (column("stages") == 1 ? " stage" : " stages")
eval plot_bars
