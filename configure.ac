AC_PREREQ([2.69])
AC_INIT([trace], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AS_CASE([$host], [x86_64-*-linux* | aarch64-*-linux*], [],
        [AC_MSG_ERROR([trace runs on x86_64 and aarch64 Linux, not $host])])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_PROG_CC
AM_PROG_AR
AC_SUBST([ARFLAGS], [cr])
AC_PROG_RANLIB
AC_CHECK_TOOL([STRIP], [strip])

AC_ARG_VAR([CC_FOR_BUILD], [C compiler for the table compiler, which runs during the build])
AS_IF([test -z "$CC_FOR_BUILD"],
      [AS_IF([test "$cross_compiling" = yes], [CC_FOR_BUILD=cc], [CC_FOR_BUILD=$CC])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

missing=
AC_DEFUN([REQUIRE_LIBRARY],
         [AC_CHECK_HEADER([$1], [AC_SEARCH_LIBS([$3], [$2], [], [missing="$missing $4"])],
                          [missing="$missing $4"])])

AC_ARG_ENABLE([static-binary],
              [AS_HELP_STRING([--enable-static-binary],
                              [link one file that needs no libraries, and leaves out some features])])
AM_CONDITIONAL([STATIC_BINARY], [test "$enable_static_binary" = yes])
ordinary_ldflags=$LDFLAGS
AM_COND_IF([STATIC_BINARY], [AC_DEFINE([STATIC_BINARY]) LDFLAGS="$LDFLAGS -static"])

# Each shared library adds about 0.1 ms to every start, and libdw brings four more.
AC_ARG_ENABLE([static-elfutils],
              [AS_HELP_STRING([--disable-static-elfutils],
                              [link libdw and libelf as shared libraries, and start more slowly])])
AS_IF([test "$enable_static_elfutils" != no],
      [AC_MSG_CHECKING([for static libdw and libelf])
       shared_libraries=$LIBS
       for compressors in -l:libz.a '-l:libz.a -l:libzstd.a'; do
           LIBS="-l:libdw.a -l:libelf.a $compressors $shared_libraries"
           AC_LINK_IFELSE([AC_LANG_CALL([], [dwarf_begin_elf])], [static_elfutils=yes; break])
           LIBS=$shared_libraries
       done
       AC_MSG_RESULT([${static_elfutils:-no}])])
REQUIRE_LIBRARY([gelf.h], [elf], [elf_getdata_rawchunk], [libelf])
REQUIRE_LIBRARY([elfutils/libdw.h], [dw], [dwarf_get_units], [libdw])
REQUIRE_LIBRARY([zlib.h], [z], [crc32], [zlib])
REQUIRE_LIBRARY([libiberty/demangle.h], [iberty], [rust_demangle_callback], [libiberty])
REQUIRE_LIBRARY([libunwind.h], [dl], [dlopen], [libunwind]) # It is loaded only when needed.
REQUIRE_LIBRARY([curl/curl.h], [dl], [dlopen], [libcurl]) # So is this.
REQUIRE_LIBRARY([resolv.h], [resolv], [dn_expand], [libresolv])
REQUIRE_LIBRARY([seccomp.h], [seccomp], [seccomp_init], [libseccomp])
AS_IF([test "$host_cpu" = x86_64],
      [AC_CHECK_HEADER([Zydis/Decoder.h], [], [missing="$missing Zydis-4"])
       AC_SEARCH_LIBS([ZydisDecoderDecodeFull], [Zydis 'Zydis -lZycore'], [], [without_zydis=yes])])
AM_CONDITIONAL([WITHOUT_ZYDIS], [test "$without_zydis" = yes])
AM_COND_IF([WITHOUT_ZYDIS],
           [AM_COND_IF([STATIC_BINARY], [AC_DEFINE([WITHOUT_ZYDIS])],
                       [missing="${missing% Zydis-4} Zydis-4"])])
AS_IF([test -n "$missing"],
      [AM_COND_IF([STATIC_BINARY], [archives=', with static libraries,'])
       AC_MSG_ERROR([install the development files$archives of:$missing])])
LDFLAGS=$ordinary_ldflags

AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [have_cmocka=yes])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

# Toolchains for the programs that the tests trace. Each is optional.
AC_DEFUN([CHECK_TRACEE_FLAG],
         [AC_MSG_CHECKING([whether programs built with $2 run])
          AS_IF([echo 'int main(void) { return 0; }' |
                 $CC $2 -include errno.h -x c -o conftest - 2>&AS_MESSAGE_LOG_FD &&
                 { test "$cross_compiling" = yes || ./conftest; }],
                [$1=yes])
          rm -f conftest
          AC_MSG_RESULT([${$1:-no}])
          AC_SUBST([$1])])
AS_IF([test "$host_cpu" = x86_64], [CHECK_TRACEE_FLAG([TRACEE_M32], [-m32])])
CHECK_TRACEE_FLAG([TRACEE_STATIC], [-static-pie])
AS_IF([test "$cross_compiling" != yes],
      [AC_CHECK_PROGS([TRACEE_MUSL], [musl-gcc])
       AC_CHECK_PROGS([TRACEE_CXX], [g++ clang++])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AM_COND_IF([STATIC_BINARY],
           [AC_MSG_WARN([a static binary leaves out --otlp, libunwind, and users and groups
  that are not in /etc/passwd and /etc/group.])])
AM_COND_IF([WITHOUT_ZYDIS],
           [AC_MSG_WARN([there is no libZydis.a, so it also leaves out library calls, --fast,
  --heap-check, --leaks=heap, and stacks past code with no unwind tables.
  On Debian 12, scripts/static-binary builds one that has these.])])
