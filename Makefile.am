AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)
# Unlike GCC, clang warns of the omitted fields of a struct inside a designated initializer.
AM_CFLAGS = -std=gnu17 -pthread -Wall -Wextra -Wno-missing-field-initializers $(WERROR)

bin_PROGRAMS = trace
trace_SOURCES = src/cli/main.c
LDADD = libtrace.a

# At a fixed address, the descriptions' 40,000 pointers need no relocating at each start.
trace_LDFLAGS = -no-pie

if STATIC_BINARY
trace_SOURCES += src/cli/static_libc.c
trace_LDFLAGS += -static -Wl,--wrap=dlopen,--wrap=getgrouplist,--wrap=getpwnam,--wrap=getpwuid
# The linker warns of any other function of glibc that would load a library.
trace_LDFLAGS += $(WERROR:-Werror=-Wl,--fatal-warnings)
endif

# No other object depends on how trace is linked.
src/cli/omissions.$(OBJEXT): Makefile

# Everything but main, so that the unit tests can link it too.
noinst_LIBRARIES = libtrace.a
nodist_libtrace_a_SOURCES = descriptions.c flame_page.c
libtrace_a_SOURCES =

include arch/files.am
include src/base/files.am
include src/cli/files.am
include src/decode/files.am
include src/desc/files.am
include src/engine/files.am
include src/event/files.am
include src/fast/files.am
include src/flame/files.am
include src/guard/files.am
include src/heap/files.am
include src/image/files.am
include src/inspect/files.am
include src/model/files.am
include src/output/files.am
include src/probe/files.am
include src/proc/files.am
include src/prototype/files.am
include src/report/files.am
include src/sample/files.am
include src/stack/files.am

# Descriptions. A file may use what the files before it declare.

abi_descriptions = arch/x86_64/abi.def arch/x86_64/syscalls.def \
	arch/i386/abi.def arch/i386/syscalls.def arch/aarch64/abi.def arch/aarch64/syscalls.def

descriptions = \
	syscalls/base.def \
	syscalls/errno.def \
	syscalls/signal_types.def \
	syscalls/classic_bpf.def \
	$(file_descriptions) $(process_descriptions) $(network_descriptions) \
	$(kernel_descriptions) $(ioctl_descriptions) syscalls/public.def $(prototypes)

include syscalls/file/files.am
include syscalls/process/files.am
include syscalls/network/files.am
include syscalls/kernel/files.am
include syscalls/ioctl/files.am
include prototypes/files.am

compile-descriptions: $(compiler_sources)
	$(AM_V_CC)$(CC_FOR_BUILD) $(AM_CPPFLAGS) $(AM_CFLAGS) -o $@ \
		$$(for file in $(compiler_sources); do \
			case $$file in *.c) echo $(srcdir)/$$file;; esac; done)

descriptions.c: compile-descriptions $(abi_descriptions) $(descriptions) Makefile
	$(AM_V_GEN)(cd $(srcdir) && "$(abs_builddir)/compile-descriptions" $(abi_directories) -- \
		$(descriptions)) >$@.new && mv $@.new $@

CLEANFILES = agent.bin resident.bin compile-descriptions descriptions.c descriptions.c.new flame_page.c

# What is installed beside the program.

dist_man_MANS = man/trace.1 man/trace-ltrace.1
dist_pkgdata_DATA = docs/trace.schema.json
dist_doc_DATA = README.md

bashcompletiondir = $(datadir)/bash-completion/completions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = completions/bash/trace
dist_fishcompletion_DATA = completions/fish/trace.fish
dist_zshcompletion_DATA = completions/zsh/_trace

# In a directory of the same name, so that links to them hold.
documents = $(wildcard $(addprefix $(srcdir)/docs/*.,json md svg))

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(docdir)/docs"
	$(INSTALL_DATA) $(documents) "$(DESTDIR)$(docdir)/docs"

uninstall-local:
	for name in $(notdir $(documents)); do rm -f "$(DESTDIR)$(docdir)/docs/$$name"; done

# The release tarball. scripts/test-install compares it with the repository.

EXTRA_DIST = $(agent_inputs) $(resident_inputs) $(compiler_sources) $(flame_page) \
	$(abi_descriptions) $(descriptions) $(notdir $(wildcard $(srcdir)/*.md)) LICENSE \
	bench docs packaging scripts tests/cli tests/differential tests/fuzz tests/guest \
	tests/install tests/probes tests/programs tests/programs.mk tests/prototypes tests/run \
	tests/soak tests/torture

# Of a directory, automake takes all that is there, in the build tree too.
dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name .deps -o -name .dirstamp -o -name __pycache__ -o -name '*.o' \
		-o -name '*~' \) -prune -exec rm -rf {} +

# Tests.

if HAVE_CMOCKA
check_PROGRAMS = \
	tests/unit/base_test \
	tests/unit/bpf_info_test \
	tests/unit/decode_test \
	tests/unit/description_test \
	tests/unit/dns_test \
	tests/unit/histogram_test \
	tests/unit/image_test \
	tests/unit/instruction_test \
	tests/unit/json_test \
	tests/unit/plan_test \
	tests/unit/prototype_test \
	tests/unit/sample_test \
	tests/unit/selection_test
endif

unit_ldadd = libtrace.a -lcmocka
tests_unit_base_test_LDADD = $(unit_ldadd)
tests_unit_bpf_info_test_LDADD = $(unit_ldadd)
tests_unit_decode_test_LDADD = $(unit_ldadd)
tests_unit_description_test_LDADD = $(unit_ldadd)
tests_unit_dns_test_LDADD = $(unit_ldadd)
tests_unit_histogram_test_LDADD = $(unit_ldadd)
tests_unit_image_test_LDADD = $(unit_ldadd)
tests_unit_instruction_test_LDADD = $(unit_ldadd)
tests_unit_json_test_LDADD = $(unit_ldadd)
tests_unit_plan_test_LDADD = $(unit_ldadd)
tests_unit_plan_test_SOURCES = \
	src/fast/agent/capture.c \
	tests/differential/cases.c \
	tests/differential/choose.c \
	tests/differential/fill.c \
	tests/differential/object.c \
	tests/differential/steer.c \
	tests/unit/plan/generated.c \
	tests/unit/plan/limits.c \
	tests/unit/plan/main.c \
	tests/unit/plan/ordinary.c \
	tests/unit/plan/trial.c \
	tests/unit/plan/trial.h
tests_unit_prototype_test_LDADD = $(unit_ldadd)
tests_unit_sample_test_LDADD = $(unit_ldadd)
tests_unit_selection_test_LDADD = $(unit_ldadd)
EXTRA_DIST += tests/unit/recording.h tests/unit/unit.h

if X86_64
tests_unit_instruction_test_SOURCES = tests/unit/x86_64/instruction_test.c
else
tests_unit_instruction_test_SOURCES = tests/unit/aarch64/instruction_test.c
endif

-include $(srcdir)/tests/programs.mk
-include $(srcdir)/tests/programs/profile/rules.mk
-include $(srcdir)/tests/programs/fast/rules.mk
-include $(srcdir)/tests/programs/stacks/rules.mk
-include $(srcdir)/tests/programs/reports/rules.mk
-include $(srcdir)/tests/programs/timeline/rules.mk
-include $(srcdir)/tests/programs/cores/rules.mk
-include $(srcdir)/tests/programs/hangs/rules.mk
-include $(srcdir)/tests/programs/heap/rules.mk
-include $(srcdir)/tests/programs/leaks/rules.mk
-include $(srcdir)/tests/programs/kernels/rules.mk
-include $(srcdir)/tests/differential/rules.mk
-include $(srcdir)/tests/prototypes/rules.mk

.PHONY: test-programs
test-programs: trace $(check_PROGRAMS) tracees

# Some tests run a make of their own.
check-local: test-programs
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS $(srcdir)/tests/run .

clean-local:
	rm -rf go-cache tests/bin
