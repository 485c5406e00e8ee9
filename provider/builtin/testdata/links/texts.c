/* Each function uses the text that it is named for. The numbers are not text. */
#define WHOLE __attribute__((noinline)) void
extern void *stderr;
void show(const void *);
WHOLE whole(void) { show("warning: the door is open"); }
WHOLE tail(void) { show("warning: the door is open" + 9); }
WHOLE empty(void) { show("warning: the door is open" + 25); }
WHOLE letter(void) { show("q"); }
WHOLE format(void) { show("%s"); }
WHOLE persian(void) { show("نمی\u200cشود"); }
WHOLE utf16(void) { show(u"Дверь открыта"); }
WHOLE chinese(void) { show(u"门是开着的"); }
WHOLE hindi(void) { show(u"दरवाज़ा खुला है"); }
WHOLE emoji(void) { show(u"door 🚪 open"); }
WHOLE utf32(void) { show(U"Η πόρτα είναι ανοιχτή"); }
static const char *const states[] = {"shut tight", "left ajar", "wide open", "off its hinges"};
static const char *const sizes[] = {"too small", "just right", "too large", "enormous"};
WHOLE state(int i) { show(states[i]); }
WHOLE size(int i) { show(sizes[i]); }
static const short steps[] = {200, 201, 203, 206, 210, 215, 221, 228, 0};
static const int primes[] = {20011, 20021, 20023, 20029, 20047, 20051, 20063, 0};
WHOLE numbers(void) { show(steps); show(primes); show(stderr); }
