// The measured figures that the README and the manual quote.
#import "../slides/lib/quotes.typ": *

#let table-row(..cells) = "| " + cells.pos().join(" | ") + " |"
#let fenced(lines) = ("```", ..lines, "```").join("\n")

// Starters and references

// Returns a lab's reference rows, each with its lab, and its starter's rate or none.
#let tasks-at(path) = {
  let lab = path.split("/").at(1)
  let starters = recording(lab, "starter.csv").rows.map(row => (row.task, row.rate)).to-dict()
  recording-at(path).rows.map(row => row + (lab: lab, starter: starters.at(row.task, default: none)))
}

#let reference-paths = sys.inputs.references.split()
#let labs-card = recording-at(reference-paths.first())
#let labs-toolkit = lines-of(labs-card.path).first().find(regex("CUDA [0-9.]+"))
#let tasks = reference-paths.map(tasks-at).flatten()
#let tasks-of(lab) = tasks.filter(task => task.lab == lab)
#let ratios-of(lab) = tasks-of(lab).map(task => task.ratio)
#let targeted = tasks.filter(task => task.target != "")

// Writes each large power of two as one, such as 2²⁸.
#let with-powers(sizes) = sizes.replace(regex("\\d{7,}"), found => {
  let exponent = int(calc.round(calc.log(int(found.text), base: 2)))
  let raised(digit) = "⁰¹²³⁴⁵⁶⁷⁸⁹".clusters().at(int(digit))
  let is-power = calc.pow(2, exponent) == int(found.text)
  if is-power { "2" + str(exponent).clusters().map(raised).join() } else { found.text }
})

#let task-row(task) = table-row(
  task.lab.split("-").first(),
  "`" + task.task + "`",
  with-powers(task.sizes),
  task.unit,
  if task.starter == none { "wrong" } else { num(task.starter) },
  num(task.rate),
  task.peer,
  num(task.peer_rate),
  num(task.ratio, digits: 3),
  if task.target == "" { "" } else { num(task.target, digits: 2) },
)

#let labs-table = (
  "Measured on the " + labs-card.card + ", " + labs-toolkit + ".",
  "",
  "| lab | task | sizes | unit | starter | reference | peer | its rate | reference ÷ peer | target |",
  "|---|---|---|---|--:|--:|---|--:|--:|--:|",
  ..tasks.map(task-row),
).join("\n")

#let floor-of(task) = {
  let sections = lines-of("labs/" + task.lab + "/lab.ini").join("\n").split("\n[")
  let section = sections.find(text => text.starts-with("task " + task.task + "]"))
  float(section.match(regex("\\nfloor *= *([0-9.]+)")).captures.first())
}

#let nearest-to-floor = {
  let timed = tasks.filter(task => task.starter != none)
  timed.sorted(key: task => floor-of(task) - task.starter / task.rate).first()
}

#let window-sum = tasks-of("09-results-per-second").first()
#let window-gflops(method) = pick(
  recording("09-results-per-second", "window-methods.csv"), method: method, w: 256,
).gflops

// Counters

#let counters = recording-at("docs/results/counters.csv")

#let counters-row(name, lab, version, has-shared-memory: false) = {
  let count(metric) = pick(counters, lab: lab, version: version, metric: metric + ".sum").value
  let millions(metric) = num(count(metric) / 1e6, digits: 1)
  let size(metric) = {
    if count(metric) < 1e9 { millions(metric) + " MB" } else { num(count(metric) / 1e9, digits: 2) + " GB" }
  }
  table-row(
    name + ", " + version,
    size("dram__bytes_read"),
    size("dram__bytes_write"),
    millions("l1tex__t_sectors_pipe_lsu_mem_global_op_ld"),
    millions("lts__t_sectors_srcunit_tex_op_read"),
    millions("l1tex__t_sectors_pipe_lsu_mem_global_op_st"),
    if has-shared-memory { millions("l1tex__data_pipe_lsu_wavefronts_mem_shared") } else { "" },
  )
}

#let counters-table = (
  "Counted on the " + counters.card + ".",
  "",
  "| kernel | DRAM read | DRAM written | load sectors | of those, from L2 | store sectors, all to L2 | shared wavefronts |",
  "|---|--:|--:|--:|--:|--:|--:|",
  counters-row("triad", "05-bandwidth", "starter"),
  counters-row("triad", "05-bandwidth", "reference"),
  counters-row("transpose", "06-transpose", "starter"),
  counters-row("transpose", "06-transpose", "reference", has-shared-memory: true),
  counters-row("SGEMM", "10-sgemm-tiled", "starter"),
  counters-row("SGEMM", "10-sgemm-tiled", "reference", has-shared-memory: true),
).join("\n")

// The record kernels

#let bench-table = lines-of("docs/bench/bench.md")
#let bench = {
  let path = "docs/bench/bench.csv"
  let (names, ..rows) = csv(bytes(lines-of(path).join("\n")))
  (
    path: path,
    card: bench-table.first().trim("Measured on the ").split(",").first(),
    rows: rows.map(row => names.zip(row.map(typed)).to-dict()),
  )
}
#let attention-ratios = bench.rows.filter(row => row.peer == "cuDNN").map(row => row.ratio)
#let lowest-share-of-peak = calc.min(..bench.rows.filter(row => row.peer == "peak").map(row => row.ratio))

// The time model

#let set-aside = recording-at("docs/prediction/set-aside.csv")
#let set-aside-answers = set-aside.rows.filter(row => row.measured_ratio > 0)
#let answers-whose-ratios(agree) = {
  set-aside-answers.filter(row => agree(row.predicted_ratio, row.measured_ratio)).len()
}

#let error-row(name, rows) = {
  let errors = rows.map(row => calc.abs(row.predicted_ms / row.measured_ms - 1))
  let mean = num(100 * errors.sum() / errors.len(), digits: 1) + "%"
  table-row(name, str(rows.len()), mean, str(errors.filter(error => error <= 0.3).len()))
}

#let error-table = (
  "| against times measured on the " + short-card(set-aside) + " | kernels | mean error in time | within 30% |",
  "|---|--:|--:|--:|",
  error-row("answers to labs 04 to 14", set-aside-answers.filter(row => row.family < "15")),
  error-row("answers to labs 15 to 20", set-aside-answers.filter(row => row.family > "15")),
  error-row("other kernels", set-aside.rows.filter(row => row.measured_ratio == 0)),
  error-row("all", set-aside.rows),
).join("\n")

// Returns the ratios to the reference in a recording of tests/prediction, by file and variant.
#let recorded-ratios(name) = {
  let rows = recording-at("tests/prediction/" + name).rows
  let answers = rows.filter(row => type(row.reference_time_ms) in (int, float))
  answers.map(row => (row.file + " " + row.variant, row.reference_time_ms / row.time_ms)).to-dict()
}

// The measured gain from following the first finding, for each answer under 0.8; 0 if none was made.
#let advised-gains = {
  let (before, after) = ("measured-h100.csv", "measured-fixes-h100.csv").map(recorded-ratios)
  let rows = csv(sys.inputs.recordings + "/tests/prediction/fixes.csv", row-type: dictionary)
  let ratio(row) = before.at(row.file + " " + row.variant)
  rows.filter(row => ratio(row) < 0.8).map(row => after.at(row.file + " " + row.fixed_variant, default: 0) / ratio(row))
}

#let transpose = tasks-of("06-transpose").first()

#let pages = (
  "docs/prediction.md": (
    generated("errors", error-table),
    quoted(
      "measured one for {} of the {} answers",
      answers-whose-ratios((a, b) => calc.abs(a - b) <= 0.1), set-aside-answers.len(),
    ),
    quoted("3% or more for {} of the {} answers", advised-gains.filter(gain => gain >= 1.03).len(), advised-gains.len()),
    quoted("covers {} of them", answers-whose-ratios((a, b) => calc.max(a / b, b / a) <= 1.3)),
  ),
  "README.md": (
    quoted(
      "0/40 {} GB/s, {} of the reference's {}",
      transpose.starter, transpose.starter / transpose.rate, transpose.rate,
    ),
    quoted("| on an {}, [the reference reaches]", short-card(labs-card)),
    quoted(
      "occupancy | {} to {} of peak",
      calc.min(..ratios-of("04-fma-peak")), calc.max(..ratios-of("04-fma-peak")),
    ),
    quoted("bytes in flight | {} × `cudaMemcpy`", ..ratios-of("05-bandwidth")),
    quoted("bank conflicts | {} × `cublasSgeam`", ..ratios-of("06-transpose")),
    quoted("rounding | {} × CUB", ..ratios-of("07-reduction")),
    quoted("constant memory | {} of peak", ..ratios-of("08-roofline")),
    quoted(
      "kernel fusion | {} × its starter, with {}% of the GFLOPS",
      window-sum.rate / window-sum.starter,
      100 * window-gflops("prefix sums") / window-gflops("add each window"),
    ),
    quoted("instruction mix | {} × cuBLAS", ..ratios-of("10-sgemm-tiled")),
    quoted("spills | {} × cuBLAS", ..ratios-of("11-sgemm-registers")),
    quoted("int8 | {} of peak", calc.min(..ratios-of("12-tensor-peak"))),
    quoted("`cp.async` | {} × cuBLAS", ..ratios-of("13-tensor-gemm")),
    quoted("power | {} of peak per clock and {} × cuBLAS", ..ratios-of("14-hopper")),
    quoted("RMSNorm | {} and {} × `cudaMemcpy`", ..ratios-of("15-softmax")),
    quoted("fences | {} and {} × CUB", ..ratios-of("16-histogram-and-scan")),
    quoted("in registers | {} × `cudaMemcpy`", ..ratios-of("17-stencil")),
    quoted("GEMV | {} × `cudaMemcpy`", ..ratios-of("18-decoding")),
    quoted("PyTorch | {} TFLOPS", tasks-of("19-attention").first().rate / 1000),
    quoted(
      "stall reasons | {} to {} × `cudaMemcpy`",
      calc.min(..ratios-of("20-diagnosis")), calc.max(..ratios-of("20-diagnosis")),
    ),
    quoted("On an {}, [those kernels]", short-card(bench)),
    quoted("reach {} of the FMA and tensor peaks", lowest-share-of-peak),
    quoted("reaches {} to {} × cuDNN", calc.min(..attention-ratios), calc.max(..attention-ratios)),
    quoted(
      "they reach {} × cuBLAS in fp32, and {} × in bf16",
      pick(bench, name: "sgemm-4096").ratio, pick(bench, name: "gemm-wgmma-4096").ratio,
    ),
  ),
  "docs/results.md": (
    generated("labs", labs-table),
    quoted(
      "On the {}, the references meet {} of their {} targets", short-card(labs-card),
      targeted.filter(task => task.ratio >= task.target).len(), targeted.len(),
    ),
    quoted(
      "The nearest is `{}`, at {} of its reference against a floor of {}.",
      nearest-to-floor.task, nearest-to-floor.starter / nearest-to-floor.rate, floor-of(nearest-to-floor),
    ),
    quoted("measures {} of `cudaMemcpy`", pick(recording-at("docs/results/gemv-int4-h200.csv")).ratio),
    generated("counters", counters-table),
  ),
  "docs/kernels.md": (generated("bench", bench-table.join("\n")),),
  "docs/peak.md": (
    generated("peak", fenced(lines-of(peak-recording().path))),
    // lines-of would drop the spaces that align the first line.
    generated("sustain", fenced((read("peak/sustain.txt").trim(at: end),))),
  ),
)
