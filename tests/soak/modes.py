"""Every way to run trace. The soak fills in what is in braces."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mode:
    command: str
    attaches: bool = True
    launches: bool = True
    streams: bool = False  # it writes all the time, and so must notice a closed pipe
    is_one_look: bool = False  # at one process, after which it ends by itself


def streaming(command: str) -> Mode:
    return Mode(command, streams=True)


def look(command: str) -> Mode:
    return Mode(command, launches=False, is_one_look=True)


MODES = [
    streaming("trace -f"),
    Mode("trace"),
    streaming("trace -f -yy -s 300 -T"),
    streaming("trace -f -k"),
    streaming("trace -f --json"),
    streaming("trace -f -e accept,close"),
    Mode("trace -f -e %file"),
    Mode("trace -f -c"),
    Mode("trace -f -c --hist --interval 50ms"),
    Mode("trace -I2 -ff -o {output}"),
    Mode("trace -f --inject epoll_wait:delay_exit=1ms"),
    # Library calls.
    streaming("trace -f --lib libc"),
    streaming("trace -f -k --func {functions}"),
    streaming("trace -f --plt"),
    Mode("trace --plt -c"),
    streaming("ltrace -f -S"),
    Mode("ltrace -f -c -e malloc+free"),
    # In process.
    streaming("trace --fast -f"),
    Mode("trace --fast"),
    Mode("trace --fast -f -c"),
    Mode("trace --fast -f -e fsync"),
    streaming("trace --fast -f -y --json"),
    streaming("trace --fast -f --plt"),
    streaming("trace --fast -f --lib libc"),
    streaming("trace --fast -f -e close --func {functions}"),
    Mode("trace --fast --slow 2ms"),
    Mode("trace --fast --why --files --net"),
    # Reports.
    Mode("trace --why"),
    Mode("trace --tree"),
    Mode("trace --files"),
    Mode("trace --net"),
    Mode("trace --slow 1ms --context 3"),
    Mode("trace --leaks=fd"),
    Mode("trace --leaks=heap"),
    Mode("trace --leaks --sample 10K"),
    Mode("trace --heap-check"),
    Mode("trace --heap-check --sample 10K", attaches=False),
    Mode("trace -f --dump-on accept4 --dump {output}"),
    # Exporters.
    streaming("trace -f --format perfetto"),
    Mode("trace --net --slow 1ms --format otlp"),
    Mode("trace --net --slow 1ms --otlp {collector}"),
    Mode("trace -I2 -f -k -o {output}.svg"),
    # Profiles.
    Mode("trace --profile --frequency 999 -o {output}.svg"),
    Mode("trace --profile=wall --frequency 499 --format folded"),
    Mode("trace --profile=off-cpu --format pprof -o {output}"),
    Mode("trace --profile=page-faults"),
    Mode("trace --profile=context-switches"),
    Mode("trace --profile=cache-misses"),
    Mode("trace --counters"),
    # One look.
    look("trace --hang"),
    look("trace --dump {output}"),
    look("trace --peek {variable}"),
    look("trace --refs {variable}"),
]
