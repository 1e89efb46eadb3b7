PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*FCVA_VERSION "\(.*\)"/\1/p' fcva/version.h)
MAINTAINER ?= fcva maintainers <fcva@localhost>
TARGET := $(DESTDIR)$(PREFIX)
SHIPPED := Makefile README.md CHANGELOG.md make tools doc models tests $(FOLDERS) .ci .clang-format .clang-tidy .eslintrc.json

.PHONY: install uninstall dist deb
install: $(BUILD)/fcva
	install -d "$(TARGET)/bin" "$(TARGET)/share/man/man1" "$(TARGET)/share/bash-completion/completions" \
	    "$(TARGET)/share/doc/fcva"
	install -m 755 $< "$(TARGET)/bin/fcva"
	$< manual -o "$(TARGET)/share/man/man1/fcva.1"
	$< completion -o "$(TARGET)/share/bash-completion/completions/fcva"
	tar -c --exclude __pycache__ README.md CHANGELOG.md doc models | tar -x --no-same-owner -C "$(TARGET)/share/doc/fcva"

uninstall:
	rm -rf "$(TARGET)/bin/fcva" "$(TARGET)/share/man/man1/fcva.1" "$(TARGET)/share/doc/fcva" \
	    "$(TARGET)/share/bash-completion/completions/fcva"

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/fcva-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude __pycache__ \
	    --transform 's,^,fcva-$(VERSION)/,' $(SHIPPED)

# dpkg-shlibdeps works out the libraries, and wants to see a debian/control where it runs.
deb: STAGE := $(BUILD)/package
deb: $(BUILD)/fcva
	@tools/install-packages dpkg-dev
	rm -rf $(STAGE)
	umask 022 && $(MAKE) install DESTDIR=$(STAGE)/root PREFIX=/usr
	strip $(STAGE)/root/usr/bin/fcva
	gzip -9n $(STAGE)/root/usr/share/man/man1/fcva.1
	install -d -m 755 $(STAGE)/root/DEBIAN $(STAGE)/debian
	touch $(STAGE)/debian/control
	cd $(STAGE) && libraries=$$(dpkg-shlibdeps -O root/usr/bin/fcva) && printf '%s\n' \
	    'Package: fcva' 'Version: $(VERSION)' "Architecture: $$(dpkg --print-architecture)" \
	    'Maintainer: $(MAINTAINER)' 'Section: devel' 'Priority: optional' "Depends: $${libraries#*=}" \
	    'Recommends: fonts-liberation' 'Suggests: openmpi-bin, bash-completion' \
	    'Description: refinement checker for timed UML-RT models and CSP' \
	    ' Checks UML-RT state machines against timed requirements, component by' \
	    ' component, and writes evidence for a safety case.' > root/DEBIAN/control
	dpkg-deb --root-owner-group --build $(STAGE)/root $(BUILD)
