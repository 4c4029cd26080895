// The measured figures that this lab's pages quote.
#import "../../slides/lib/quotes.typ": *

#let lab = "16-histogram-and-scan"
#let (histogram-rates, scan-rates) = ("histogram", "scan").map(task => rates-of(lab, task))
#let rates-row(name, key) = quoted(
  "| " + name + " | {} | {} |", histogram-rates.at(key), scan-rates.at(key),
)
#let scan-steps = step-ratios(lab, "scan")

#let times = recording-at("tests/prediction/measured-h100.csv")

// The time and the rate of some recorded kernels, which together handle 2^power bytes.
#let run(file, power, ..variants) = {
  let ms = variants.pos().map(variant => pick(times, file: file, variant: variant).time_ms).sum()
  (ms: ms, rate: calc.pow(2, power) / ms / 1e6)
}
#let histogram = run.with("tuned_on/histogram.cu")
#let scan = run.with("tuned_on/scan.cu", 28)

#let random = histogram(23, "_Z9in_globalIL4data0EhLi256EEvPjPKT0_ 32768x1x1 256x1x1")
#let skewed = histogram(22, "_Z9in_globalIL4data1EhLi256EEvPjPKT0_ 16384x1x1 256x1x1")
#let private = histogram(26, "_Z9in_sharedIL4data0EhLi1EEvPjPKT0_i 65536x1x1 1024x1x1")
#let strided(name) = histogram(26, "_Z9in_sharedIL4data" + name + "EEvPjPKT0_i 1056x1x1 256x1x1")
#let (one-copy, copies) = (strided("1EjLi1"), strided("1EjLi16"))
#let two-kernels = scan(
  "_Z11tile_totalsPiPK4int4 32768x1x1 256x1x1", "_Z12finish_tilesP4int4PKS_PKi 32768x1x1 256x1x1",
)
#let small-tiles = scan("_Z8one_passILi128ELi1EEvP4int4PKS0_PiPy 65536x1x1 128x1x1")
#let large-tiles = scan("_Z8one_passILi256ELi4EEvP4int4PKS0_PiPy 8192x1x1 256x1x1")

// A row of the handout's tables, found by the text before its time.
#let row(before, run) = quoted(before + " | {} | {} |", run.ms, run.rate)

#let pages = (
  "labs/16-histogram-and-scan/README.md": (
    quoted("*bin*. On an {}, a simple", short-card(times)),
    quoted("counts random bytes at **{} GB/s**. If", random.rate),
    quoted("slower: **{} GB/s**", skewed.rate),
    quoted("each step, on an {}.", short-card(times)),
    ..step-rows(lab, "histogram", "end. | 0.03", "H100. | 0.23", "`uint4`. | 0.77", "atomic. | 1.00"),
    ..step-rows(lab, "scan", "thread. | 0.42", "below. | 0.76", "warp. | 0.82", "question 3. | 1.03"),
    quoted("measured on an {}, at the timed sizes", short-card(scan-rates.from)),
    rates-row("the starter", "starter"),
    rates-row("the reference", "reference"),
    rates-row("CUB", "peer"),
    quoted("times were measured on an {}.", short-card(times)),
    quoted("measures {} times that rate", histogram-rates.starter / random.rate),
    row("atomics | random | 2²³", random),
    row("atomics | skewed | 2²²", skewed),
    row("1,024 threads | random | 2²⁶", private),
    row("1 byte | random | 2²⁶", strided("0EhLi1")),
    row("8 bytes | random | 2²⁶", strided("0EmLi1")),
    row("4 bytes | skewed | 2²⁶", one-copy),
    row("16 copies | skewed | 2²⁶", copies),
    row("only, tiles of 1,024", two-kernels),
    row("look-back, tiles of 512", small-tiles),
    row("elements for each thread", large-tiles),
  ),
  "solutions/16-histogram-and-scan/ANSWERS.md": (
    quoted("are an {}'s, from", short-card(times)),
    quoted("kernel measures {} times the rate", private.rate / random.rate),
    quoted("copy measures {} GB/s, and 16 copies measure {}.", one-copy.rate, copies.rate),
    quoted("together measure {}.", two-kernels.rate),
    quoted("larger array, measures {} GB/s", scan-steps.at(1) * scan-rates.reference),
    quoted("scan measures {} of the reference, and step 4 measures {}.", ..scan-steps.slice(2)),
    quoted("No. It measures {} GB/s", small-tiles.rate),
  ),
)
