// Applies the quotes.typ files to their pages, for tools/quotes.sh. To check, it fails with a list
// of what is out of date. To update, it leaves the changed pages in its metadata.
#import "../slides/lib/quotes.typ": apply-generated, apply-quote

#let top = sys.inputs.recordings + "/"
#let changed = (:)
#let complaints = ()
#for file in sys.inputs.files.split() {
  import top + file as listed
  for (page, parts) in listed.pages {
    let old = changed.at(page, default: read(top + page))
    let new = old
    for part in parts {
      let (text, found) = if "name" in part { apply-generated(new, part) } else { apply-quote(new, part) }
      new = text
      complaints += found.map(complaint => page + ": " + complaint.replace("\n", " "))
    }
    if new != old { changed.insert(page, new) }
  }
}
#metadata(changed)
#assert(
  sys.inputs.mode == "update" or complaints == (),
  message: ("figures differ from their recordings; `make figures` mends small changes", ..complaints).join("\n"),
)
