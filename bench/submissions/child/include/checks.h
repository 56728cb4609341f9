// Turn on the standard library's own checks. Each version of libc++ has another switch for them.
#define _GLIBCXX_DEBUG 1
#define _GLIBCXX_ASSERTIONS 1
#if defined(__apple_build_version__) ? __clang_major__ >= 16 : __clang_major__ >= 18
#define _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_EXTENSIVE
#elif defined(__apple_build_version__) || __clang_major__ >= 15
#define _LIBCPP_ENABLE_ASSERTIONS 1
#else
#define _LIBCPP_DEBUG 0
#endif
