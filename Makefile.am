AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)
AM_CFLAGS = -std=gnu17 -pthread -Wall -Wextra $(WERROR)

bin_PROGRAMS = trace
trace_SOURCES = src/cli/main.c
LDADD = libtrace.a

# At a fixed address, the descriptions' 40,000 pointers need no relocating at each start.
trace_LDFLAGS = -no-pie

dist_man_MANS = man/trace.1
dist_pkgdata_DATA = docs/trace.schema.json

# Everything but main, so that the unit tests can link it too.
noinst_LIBRARIES = libtrace.a
nodist_libtrace_a_SOURCES = descriptions.c
libtrace_a_SOURCES = $(parser_sources) $(decoder_types) \
	arch/arch.h \
	arch/code.h \
	arch/i386/subcalls.c \
	arch/x86_64/decoding.h \
	arch/x86_64/instruction.c \
	arch/x86_64/linkage.c \
	arch/x86_64/registers.c \
	arch/x86_64/registers.h \
	src/desc/lookup.c \
	src/desc/lookup.h \
	src/event/call.h \
	src/event/event.h \
	src/event/selection.c \
	src/event/selection.h \
	src/event/source.h \
	src/decode/array.c \
	src/decode/bytes.c \
	src/decode/call.c \
	src/decode/decode.h \
	src/decode/decoder.h \
	src/decode/evaluate.c \
	src/decode/memory.c \
	src/decode/record.c \
	src/decode/scalar.c \
	src/decode/typed.c \
	src/decode/value.c \
	src/decode/value.h \
	src/proc/live_source.c \
	src/proc/live_source.h \
	src/proc/maps.c \
	src/proc/maps.h \
	src/proc/memory.c \
	src/proc/memory.h \
	src/proc/procfs.c \
	src/proc/procfs.h \
	src/engine/attach.c \
	src/engine/children.c \
	src/engine/engine.c \
	src/engine/engine.h \
	src/engine/filter.c \
	src/engine/internal.h \
	src/engine/launch.c \
	src/engine/leave.c \
	src/engine/remainder.c \
	src/engine/remote.c \
	src/engine/restart.c \
	src/engine/sandbox.c \
	src/engine/stops.c \
	src/engine/syscalls.c \
	src/engine/task.c \
	src/engine/task.h \
	src/engine/wait.c \
	src/engine/wakeup.c \
	src/engine/wakeup.h \
	src/image/image.c \
	src/image/image.h \
	src/probe/callers.c \
	src/probe/calls.c \
	src/probe/loader.c \
	src/probe/probes.c \
	src/probe/probes.h \
	src/probe/sigtrap.c \
	src/probe/space.c \
	src/probe/space.h \
	src/probe/state.h \
	src/probe/step.c \
	src/probe/step.h \
	src/probe/targets.c \
	src/probe/traps.c \
	src/output/json.c \
	src/output/json.h \
	src/output/json_syntax.c \
	src/output/json_syntax.h \
	src/output/json_value.c \
	src/output/json_value.h \
	src/output/logs.c \
	src/output/logs.h \
	src/output/quote.c \
	src/output/quote.h \
	src/output/stream.c \
	src/output/stream.h \
	src/output/text.c \
	src/output/text.h \
	src/output/text_value.c \
	src/output/text_value.h \
	src/report/summary.c \
	src/report/summary.h \
	src/cli/command.c \
	src/cli/command.h \
	src/cli/front.c \
	src/cli/front.h \
	src/cli/option_table.c \
	src/cli/option_table.h \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/outputs.c \
	src/cli/outputs.h \
	src/cli/requests.c \
	src/cli/requests.h \
	src/cli/session.c \
	src/cli/session.h \
	src/cli/syscall_names.c \
	src/cli/syscall_names.h \
	src/cli/message.c \
	src/cli/message.h

parser_sources = \
	src/base/arena.c \
	src/base/arena.h \
	src/base/base.c \
	src/base/base.h \
	src/base/buffer.c \
	src/base/buffer.h \
	src/base/clock.h \
	src/base/dict.c \
	src/base/dict.h \
	src/base/error.c \
	src/base/error.h \
	src/base/map.c \
	src/base/map.h \
	src/base/spelling.c \
	src/base/spelling.h \
	src/base/vector.h \
	src/desc/arithmetic.c \
	src/desc/arithmetic.h \
	src/desc/desc.h \
	src/desc/parse/abi.c \
	src/desc/parse/calls.c \
	src/desc/parse/constants.c \
	src/desc/parse/expr.c \
	src/desc/parse/lexer.c \
	src/desc/parse/members.c \
	src/desc/parse/parser.h \
	src/desc/parse/schema.c \
	src/desc/parse/schema.h \
	src/desc/parse/shape.c \
	src/desc/parse/type.c

decoder_types = \
	src/decode/types/common.c \
	src/decode/types/common.h \
	$(file_types) $(network_types) $(process_types) $(device_types)

# Descriptions. A file may use what the files before it declare.

abi_directories = arch/x86_64 arch/i386
abi_descriptions = arch/x86_64/abi.def arch/x86_64/syscalls.def \
	arch/i386/abi.def arch/i386/syscalls.def

descriptions = \
	syscalls/base.def \
	syscalls/errno.def \
	syscalls/signal_types.def \
	$(file_descriptions) $(process_descriptions) $(network_descriptions) \
	$(device_descriptions) $(prototypes)

file_descriptions = \
	syscalls/file.def \
	syscalls/transfer.def \
	syscalls/path.def \
	syscalls/stat.def \
	syscalls/statfs.def \
	syscalls/fcntl.def \
	syscalls/directory.def \
	syscalls/xattr.def \
	syscalls/notify.def \
	syscalls/mount.def \
	syscalls/statmount.def

file_types = \
	src/decode/types/directory.c \
	src/decode/types/fcntl.c \
	src/decode/types/file_handle.c \
	src/decode/types/file_times.c \
	src/decode/types/statmount.c \
	src/decode/types/transfer.c \
	src/decode/types/xattr.c

process_descriptions = \
	syscalls/time.def \
	syscalls/resource.def \
	syscalls/system.def \
	syscalls/process.def \
	syscalls/namespace.def \
	syscalls/signal.def \
	syscalls/memory.def \
	syscalls/numa.def \
	syscalls/futex.def \
	syscalls/credentials.def \
	syscalls/sched.def \
	syscalls/lsm.def \
	syscalls/obsolete.def

process_types = \
	src/decode/types/futex.c \
	src/decode/types/numa.c \
	src/decode/types/process.c \
	src/decode/types/replies.c \
	src/decode/types/replies.h \
	src/decode/types/resource.c \
	src/decode/types/sched.c \
	src/decode/types/signal.c \
	src/decode/types/wait_status.c

network_descriptions = \
	syscalls/poll.def \
	syscalls/socket_protocols.def \
	syscalls/socket_address.def \
	syscalls/socket.def \
	syscalls/socket_option_names.def \
	syscalls/socket_option.def \
	syscalls/socket_message.def \
	syscalls/netlink_names.def \
	syscalls/netlink.def \
	syscalls/netlink_link.def \
	syscalls/netlink_neighbour.def \
	syscalls/netlink_route.def

network_types = \
	src/decode/types/netlink.c \
	src/decode/types/netlink.h \
	src/decode/types/poll.c \
	src/decode/types/socket_address.c \
	src/decode/types/socket_address.h \
	src/decode/types/socket_message.c \
	src/decode/types/socket_option.c

device_descriptions = \
	syscalls/classic_bpf.def \
	syscalls/seccomp.def \
	syscalls/prctl_constants.def \
	syscalls/prctl.def \
	syscalls/x86.def \
	syscalls/ioctl_requests.def \
	syscalls/ioctl.def \
	syscalls/ioctl_terminal.def \
	syscalls/ioctl_file.def \
	syscalls/ioctl_socket.def \
	syscalls/ioctl_block.def \
	syscalls/ioctl_misc.def \
	syscalls/aio.def \
	syscalls/io_uring.def \
	syscalls/io_uring_register.def \
	syscalls/sysv_ipc.def \
	syscalls/mqueue.def \
	syscalls/ptrace.def \
	syscalls/ioctl_process.def \
	syscalls/input_codes.def \
	syscalls/ioctl_input.def \
	syscalls/ioctl_ptp.def \
	syscalls/ioctl_gpio.def \
	syscalls/ioctl_console.def \
	syscalls/ioctl_drive.def \
	syscalls/ioctl_default.def \
	syscalls/keys.def \
	syscalls/landlock.def \
	syscalls/lsm_get.def \
	syscalls/machine.def \
	syscalls/userfaultfd.def \
	syscalls/quota.def \
	syscalls/perf_event.def \
	syscalls/bpf_names.def \
	syscalls/bpf_link.def \
	syscalls/bpf.def

device_types = \
	src/decode/types/aio.c \
	src/decode/types/bpf.c \
	src/decode/types/exchange.h \
	src/decode/types/fixed_name.c \
	src/decode/types/io_uring.c \
	src/decode/types/ioctl.c \
	src/decode/types/ioctl_console.c \
	src/decode/types/ioctl_file.c \
	src/decode/types/ioctl_gpio.c \
	src/decode/types/ioctl_input.c \
	src/decode/types/ioctl_process.c \
	src/decode/types/ioctl_socket.c \
	src/decode/types/keys.c \
	src/decode/types/landlock.c \
	src/decode/types/lsm_get.c \
	src/decode/types/ptrace.c \
	src/decode/types/quota.c \
	src/decode/types/seconds.c \
	src/decode/types/syslog.c \
	src/decode/types/terminal.c \
	src/decode/types/userfaultfd.c \
	src/decode/types/x86.c

prototypes = \
	prototypes/libc.def \
	prototypes/libssl.def

compiler_sources = src/desc/compiler/emit.c src/desc/compiler/emit.h src/desc/compiler/main.c

compile-descriptions: $(compiler_sources) $(parser_sources)
	$(AM_V_CC)$(CC_FOR_BUILD) $(AM_CPPFLAGS) $(AM_CFLAGS) -o $@ \
		$$(for file in $(compiler_sources) $(parser_sources); do \
			case $$file in *.c) echo $(srcdir)/$$file;; esac; done)

descriptions.c: compile-descriptions $(abi_descriptions) $(descriptions) Makefile
	$(AM_V_GEN)(cd $(srcdir) && "$(abs_builddir)/compile-descriptions" $(abi_directories) -- \
		$(descriptions)) >$@.new && mv $@.new $@

CLEANFILES = compile-descriptions descriptions.c descriptions.c.new
EXTRA_DIST = $(compiler_sources) $(abi_descriptions) $(descriptions) LICENSE \
	bench docs scripts tests/cli tests/probes tests/programs tests/programs.mk tests/run \
	tests/torture

# Tests.

if HAVE_CMOCKA
check_PROGRAMS = \
	tests/unit/base_test \
	tests/unit/decode_test \
	tests/unit/description_test \
	tests/unit/image_test \
	tests/unit/instruction_test \
	tests/unit/json_test \
	tests/unit/selection_test
endif

unit_ldadd = libtrace.a -lcmocka
tests_unit_base_test_LDADD = $(unit_ldadd)
tests_unit_decode_test_LDADD = $(unit_ldadd)
tests_unit_description_test_LDADD = $(unit_ldadd)
tests_unit_image_test_LDADD = $(unit_ldadd)
tests_unit_instruction_test_LDADD = $(unit_ldadd)
tests_unit_json_test_LDADD = $(unit_ldadd)
tests_unit_selection_test_LDADD = $(unit_ldadd)
EXTRA_DIST += tests/unit/recording.h tests/unit/unit.h

-include $(srcdir)/tests/programs.mk

.PHONY: test-programs
test-programs: trace $(check_PROGRAMS) tracees

check-local: test-programs
	$(srcdir)/tests/run .

clean-local:
	rm -rf tests/bin
