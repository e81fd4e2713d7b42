enum { UNABLE = 2, REFUSED = 125, CANNOT_START = 126, NOT_FOUND = 127 };

// The command line. It is NULL where the C library gives a constructor none.
extern char **room_words;
// Set where each thread counts.
extern int room_scarce;
// The verdict of `run`, once there is one: 0 for a refusal, else how many last words of the command line are the job.
extern volatile int room_verdict;

long room_for_threads(void);
// room_take_turn returns the descriptor that holds the turn, or -1.
int room_take_turn(long turns);
int room_above_streams(int descriptor);
void room_go_apart(int turn);
// room_hand_over returns only where the check does not run apart.
void room_hand_over(int code, const char *program, int count);
__attribute__((noreturn)) void room_exec(const char *program, char **words);
void room_remember(void);
__attribute__((noreturn)) void room_give_up(const char *lack);
