/* launch and relaunch call system, forward only jumps to it, and wrapper only jumps to worker. */
#ifdef __clang__
#define WHOLE __attribute__((noinline))
#else
#define WHOLE __attribute__((noipa))
#endif
#ifdef _WIN32
#define IMPORT __declspec(dllimport)
#else
#define IMPORT
#endif
IMPORT int system(const char *);
int puts(const char *);
int atoi(const char *);
int (*volatile parse)(const char *) = atoi;
int launches;

WHOLE int launch(const char *s) { return system(s) + ++launches; }
WHOLE int relaunch(const char *s) { return system(s + 1) + puts(s); }
WHOLE int forward(const char *s) { return system(s); }
WHOLE int worker(int x) { return x * 7 + 1; }
WHOLE int wrapper(int x) { return worker(x); }
int main(int argc, char **argv) { return launch(argv[0]) + relaunch(argv[0]) + forward(argv[0]) + wrapper(argc) + parse(argv[0]); }
