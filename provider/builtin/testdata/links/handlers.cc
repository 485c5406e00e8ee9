// save calls undo, and uses its message, only in a handler. GCC moves that to a cold part.
extern "C" {
int puts(const char *);
void risky(int);
void undo();
int save(int x) {
	try { risky(x); } catch (int) { puts("could not save"); undo(); }
	return x;
}
}
