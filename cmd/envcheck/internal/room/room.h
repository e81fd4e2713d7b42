// The command line. It is NULL where the C library gives a constructor none.
extern char **room_words;
// Set where each thread counts.
extern int room_scarce;

long room_for_threads(void);
void room_take_turn(long turns);
void room_remember(void);
__attribute__((noreturn)) void room_give_up(const char *lack);
