# Installing, and the archive of a release. docs/install.md describes the layout.
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define PEAKLAB_VERSION "\(.*\)"/\1/p' grader/version.h)
ARCHIVE := $(BUILD)/peaklab-$(VERSION).tar.gz

# An installed kit keeps its sources: peaklab compiles some when it runs, and packs others.
KIT_PARTS := $(wildcard CHANGELOG.md LICENSE Makefile README.md common docs grader kernels labs slides \
	solutions tools)
ARCHIVE_PARTS := $(KIT_PARTS) $(wildcard tests .ci .clang-format .clang-tidy .devcontainer \
	.dockerignore .gitattributes .gitignore)

# They go by the environment, which carries any space or quote.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: $(BUILD)/peaklab ## copy peaklab and the labs to PREFIX (default: /usr/local)
	@tools/install.sh install $< $(KIT_PARTS)

uninstall: ## remove them from PREFIX, but for files that you changed or added
	@tools/install.sh uninstall

# With owners, modes and order fixed, and SOURCE_DATE_EPOCH set, equal trees give equal archives.
dist: ## pack the sources as build/peaklab-VERSION.tar.gz
	@mkdir -p $(BUILD)
	@tar --create --gzip --file $(ARCHIVE) --transform 's|^|peaklab-$(VERSION)/|S' --sort=name \
		--owner=0 --group=0 --numeric-owner --mode=a+rX,u+w,go-w --exclude-backups \
		$(SOURCE_DATE_EPOCH:%=--mtime=@%) $(ARCHIVE_PARTS)
	@echo "Wrote $(ARCHIVE)"

.PHONY: install uninstall dist
