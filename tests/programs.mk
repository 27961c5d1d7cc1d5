# The programs that the tests trace. Many depend on their exact code and linkage, so they take no
# flags from the user or the distribution. This file is GNU make's, which automake passes over.

tracee_out = tests/bin
torture_in = $(srcdir)/tests/torture
torture_out = $(tracee_out)/torture

unprotected_x86_64 = -fcf-protection=none
unprotected_aarch64 = -mbranch-protection=none
protected_x86_64 = -fcf-protection=full -Wl,-z,ibtplt
protected_aarch64 = -mbranch-protection=standard

tracee_cc = $(CC)
tracee_pie = -fPIE -pie
tracee_common = -O2 -g -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wno-gnu-variable-sized-type-not-at-end $(WERROR) -D_GNU_SOURCE \
	-U_FORTIFY_SOURCE $(unprotected_$(host_cpu)) -pthread -Wl,-z,lazy
tracee_build = $(AM_V_CC)mkdir -p $(@D) && $(tracee_cc) $(tracee_common) $(tracee_flags) -o $@
torture_headers = $(wildcard $(torture_in)/*.h)

names_of = $(basename $(notdir $(wildcard $(addprefix $(srcdir)/tests/,$(1)))))
probe_names = $(filter-out probe,$(call names_of,probes/*.c))

# configure says which toolchains are missing, and the tests of their programs skip.
unbuildable = $(if $(TRACEE_M32),,%32 $(tracee_out)/probes32/%) $(if $(TRACEE_MUSL),,%-musl) \
	$(if $(TRACEE_STATIC),,%-static %-static-pie) \
	$(if $(TRACEE_CXX),,$(addprefix %/,$(call names_of,torture/*.cc))) \
	$(if $(filter x86_64,$(host_cpu)),,%/x86)

tracees = $(filter-out $(unbuildable), \
	$(addprefix $(torture_out)/,$(call names_of,torture/sys-*.c torture/lib-*.c torture/lib-*.cc)) \
	$(addprefix $(torture_out)/,$(call names_of,torture/$(host_cpu)/sys-*.c)) \
	$(addprefix $(tracee_out)/,$(call names_of,programs/*.c) numbers32) \
	$(addprefix $(tracee_out)/probes/,$(probe_names)) \
	$(addprefix $(tracee_out)/probes32/,$(probe_names)))

.PHONY: tracees
tracees: $(tracees)

# Probes.

probe_harness = $(wildcard $(srcdir)/tests/probes/*.h) $(srcdir)/tests/probes/probe.c

$(tracee_out)/probes/%: $(srcdir)/tests/probes/%.c $(probe_harness)
	$(tracee_build) -O1 $(filter %.c,$^)

$(tracee_out)/probes32/%: $(srcdir)/tests/probes/%.c $(probe_harness)
	$(tracee_build) -O1 -m32 $(filter %.c,$^)

$(tracee_out)/numbers32: private tracee_flags = -m32
$(tracee_out)/numbers $(tracee_out)/numbers32: $(srcdir)/tests/programs/numbers.c $(probe_harness)
	$(tracee_build) $(filter %.c,$^)

# Torture programs. lib-VARIANT has a VARIANT/libmark.so of its own.

mark_variants = ibt ifunc versioned stripped m32 musl
mark_libraries = $(addprefix $(torture_out)/,libmark.so librelay.so libearly.so)
mark_link = -L$(torture_out) -lmark -Wl,-rpath,'$$ORIGIN'
.SECONDARY: $(mark_libraries)

$(torture_out)/sys-static: private tracee_pie = -fno-PIE -no-pie -static
$(torture_out)/sys-static-pie: private tracee_pie = -fPIE -static-pie
$(torture_out)/lib-nopie: private tracee_pie = -fno-PIE -no-pie
$(torture_out)/sys-cancel: private tracee_flags = -fexceptions
$(torture_out)/lib-now: private tracee_flags = -Wl,-z,now,-z,relro
$(torture_out)/lib-noplt: private tracee_flags = -fno-plt
$(torture_out)/lib-ibt $(torture_out)/ibt/libmark.so: private tracee_flags = \
	$(protected_$(host_cpu))
$(torture_out)/ifunc/libmark.so: private tracee_flags = -DMARK_IFUNC
$(torture_out)/versioned/libmark.so: private tracee_flags = -DMARK_VERSIONED \
	-Wl,--version-script=$(torture_in)/libmark.map

# The lazy-binding resolver would not fit on their stacks.
$(torture_out)/sys-coroutines $(torture_out)/sys-altstack: private tracee_flags = -Wl,-z,now

$(addprefix $(torture_out)/,sys-m32 lib-m32 m32/libmark.so): private tracee_cc = $(CC) -m32
$(addprefix $(torture_out)/,sys-musl lib-musl musl/libmark.so): private tracee_cc = $(TRACEE_MUSL)

# Strips the file, then zeroes e_shoff, e_shnum and e_shstrndx.
$(torture_out)/lib-stripped $(torture_out)/stripped/libmark.so: private tracee_finish = \
	&& $(STRIP) $@ && dd if=/dev/zero of=$@ bs=1 seek=40 count=8 conv=notrunc status=none \
	&& dd if=/dev/zero of=$@ bs=1 seek=60 count=4 conv=notrunc status=none

$(mark_variants:%=$(torture_out)/lib-%): $(torture_out)/lib-%: $(torture_out)/%/libmark.so
$(mark_variants:%=$(torture_out)/lib-%): private mark_link = -L$(torture_out)/$(@F:lib-%=%) -lmark \
	-Wl,-rpath,'$$ORIGIN/$(@F:lib-%=%)'
$(addprefix $(torture_out)/lib-,nopie fnptr relay tailcall): private mark_link += -lrelay
$(torture_out)/lib-ctor: private mark_link += -Wl,--no-as-needed -learly
$(torture_out)/lib-dlsym $(torture_out)/lib-dlclose: private mark_link =

# A stripped library cannot be linked against, so the plain one stands in.
$(torture_out)/lib-stripped: private mark_link = -L$(torture_out) -lmark \
	-Wl,-rpath,'$$ORIGIN/stripped'

$(torture_out)/sys-%: $(torture_in)/sys-%.c $(torture_headers)
	$(tracee_build) $(tracee_pie) $<

$(torture_out)/sys-%: $(torture_in)/$(host_cpu)/sys-%.c $(torture_headers)
	$(tracee_build) $(tracee_pie) $<

$(torture_out)/lib-%: $(torture_in)/lib-%.c $(torture_headers) $(mark_libraries)
	$(tracee_build) $(tracee_pie) $< $(mark_link) -ldl $(tracee_finish)

$(torture_out)/lib-%: $(torture_in)/lib-%.cc $(torture_headers) $(mark_libraries)
	$(AM_V_CC)$(TRACEE_CXX) $(tracee_common) $(tracee_pie) -o $@ $< $(mark_link)

$(torture_out)/libmark.so $(mark_variants:%=$(torture_out)/%/libmark.so): \
		$(torture_in)/libmark.c $(torture_headers)
	$(tracee_build) -fPIC -shared -Wl,-soname,libmark.so $< $(tracee_finish)

$(torture_out)/librelay.so $(torture_out)/libearly.so: $(torture_out)/%.so: \
		$(torture_in)/%.c $(torture_headers) $(torture_out)/libmark.so
	$(tracee_build) -fPIC -shared -Wl,-soname,$(@F) $< $(mark_link)

# The rest.

$(tracee_out)/%: $(srcdir)/tests/programs/%.c $(torture_headers) $(torture_out)/libmark.so
	$(tracee_build) $(tracee_pie) $< -Wl,--as-needed -L$(torture_out) -lmark \
		-Wl,-rpath,'$$ORIGIN/torture'
