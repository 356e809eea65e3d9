#include "cli/top/display.h"

#include "cli/terminal.h"
#include "cli/top/fallback_terminal.h" // FALLBACK_NAME and FALLBACK_TERMINFO, from infocmp

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#define ESCAPE_DELAY_MS 50
#define CONTROL(letter) ((letter)&0x1f)

// ncurses has one terminal, and a signal handler has no argument.
static struct {
    SCREEN *screen;
    FILE *keyboard;
    struct termios modes; // as they were
    char restore[256];    // what undoes our use of the screen
    attr_t styles[CANVAS_STYLE_COUNT];
} display;

// Those that end a program unless it handles them. ncurses sees to SIGTSTP and SIGWINCH.
static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,
                                    SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM,
                                    SIGTERM, SIGXCPU, SIGSYS,  SIGTRAP};

static const struct {
    int code;
    int key;
    const char *sequences[3]; // what terminals send that their description may not list
} special_keys[] = {
    {KEY_UP, TOP_KEY_UP, {"\033[A", "\033OA"}},
    {KEY_DOWN, TOP_KEY_DOWN, {"\033[B", "\033OB"}},
    {KEY_RIGHT, TOP_KEY_RIGHT, {"\033[C", "\033OC"}},
    {KEY_LEFT, TOP_KEY_LEFT, {"\033[D", "\033OD"}},
    {KEY_PPAGE, TOP_KEY_PAGE_UP, {"\033[5~"}},
    {KEY_NPAGE, TOP_KEY_PAGE_DOWN, {"\033[6~"}},
    {KEY_HOME, TOP_KEY_HOME, {"\033[H", "\033OH", "\033[1~"}},
    {KEY_END, TOP_KEY_END, {"\033[F", "\033OF", "\033[4~"}},
    {KEY_ENTER, '\n', {0}},
    {'\r', '\n', {0}},
    {KEY_BACKSPACE, '\b', {0}},
    {0x7f, '\b', {0}},
};

static bool wants_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
    }
    return false;
}

bool display_has_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

// endwin is not safe in a handler. The signal's own action follows when this returns.
static void restore_and_die(int number)
{
    if (display.screen) {
        (void)!write(STDOUT_FILENO, display.restore, strlen(display.restore));
        tcsetattr(STDOUT_FILENO, TCSANOW, &display.modes);
    }
    raise(number);
}

// Before newterm, which would otherwise take SIGINT and SIGTERM and exit with 1.
static void catch_fatal_signals(void)
{
    struct sigaction action = {.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction before;
        if (sigaction(fatal_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

static bool has_capability(const char *name)
{
    const char *sequence = tigetstr(name);
    return sequence && (intptr_t)sequence != -1;
}

static void prepare_farewell(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *sequence = has_capability(capabilities[i]) ? tigetstr(capabilities[i]) : "";
        const char *delay = strstr(sequence, "$<");
        size_t more = delay ? (size_t)(delay - sequence) : strlen(sequence);
        if (size + more < sizeof display.restore) {
            memcpy(display.restore + size, sequence, more);
            size += more;
        }
    }
}

static void choose_styles(void)
{
    display.styles[CANVAS_TITLE] = display.styles[CANVAS_BAD] = A_BOLD;
    display.styles[CANVAS_FAINT] = A_DIM;
    display.styles[CANVAS_HEAD] = A_BOLD | A_UNDERLINE;
    display.styles[CANVAS_CHOSEN] = A_REVERSE;
    if (terminal_format(STDOUT_FILENO).color && has_colors() && start_color() == OK &&
        use_default_colors() == OK && init_pair(1, COLOR_RED, -1) == OK)
        display.styles[CANVAS_BAD] |= COLOR_PAIR(1);
}

// A device may have no terminfo files, or none for the terminal at the other end of ssh.
static SCREEN *open_screen(void)
{
    SCREEN *screen = newterm(NULL, stdout, display.keyboard);
    if (!screen && setenv("TERMINFO", FALLBACK_TERMINFO, 1) == 0)
        screen = newterm(FALLBACK_NAME, stdout, display.keyboard);
    return screen;
}

int display_open(struct failure *failure)
{
    display.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!display.keyboard || tcgetattr(STDOUT_FILENO, &display.modes) < 0)
        return failure_set(failure, -ENOTTY, "there is no terminal to read keys from; use --batch");
    // The locale that ssh brings along is often not installed.
    if (!wants_utf8() || !setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "");

    catch_fatal_signals();
    display.screen = open_screen();
    if (!display.screen || !has_capability("cup")) {
        display_close();
        return failure_set(failure, -ENOTTY,
                           "this terminal cannot move its cursor; set TERM or use --batch");
    }
    prepare_farewell();
    choose_styles();
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    for (size_t i = 0; i < COUNT_OF(special_keys); i++)
        for (size_t j = 0; j < COUNT_OF(special_keys[i].sequences); j++)
            if (special_keys[i].sequences[j])
                define_key(special_keys[i].sequences[j], special_keys[i].code);
    return 0;
}

void display_close(void)
{
    SCREEN *screen = display.screen;
    if (screen) {
        endwin();
        display.screen = NULL;
        delscreen(screen);
    }
    if (display.keyboard && display.keyboard != stdin)
        fclose(display.keyboard);
    display.keyboard = NULL;
}

void display_size(size_t *columns, size_t *lines)
{
    *columns = (size_t)MAX(COLS, 1);
    *lines = (size_t)MAX(LINES, 1);
}

static void show_span(const struct canvas_span *span, struct slice text)
{
    attrset((int)display.styles[span->style]);
    if (move((int)span->line, (int)span->column) == ERR)
        return;
    if (display_has_utf8()) {
        addnstr(text.data, (int)text.size);
        return;
    }
    // A mark for each character that the terminal lacks; UTF-8's later bytes are 10xxxxxx.
    for (size_t i = 0; i < text.size && getcurx(stdscr) < (int)(span->column + span->width); i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if ((byte & 0xc0) != 0x80)
            addch(byte < 0x80 ? byte : '?');
    }
}

void display_show(const struct canvas *canvas)
{
    erase();
    for (size_t i = 0; i < canvas->spans.count; i++)
        show_span(&canvas->spans.items[i], canvas_span_text(canvas, &canvas->spans.items[i]));
    curs_set(canvas->has_cursor);
    refresh();
}

int display_read_key(int timeout_ms)
{
    timeout(timeout_ms);
    int code = getch();
    for (size_t i = 0; i < COUNT_OF(special_keys); i++)
        if (special_keys[i].code == code)
            return special_keys[i].key;
    if (code == CONTROL('l'))
        clearok(curscr, TRUE);
    else if (code > 0 && code <= UINT8_MAX)
        return code;
    struct pollfd keyboard = {.fd = fileno(display.keyboard)};
    return poll(&keyboard, 1, 0) > 0 ? TOP_KEY_HANGUP : TOP_KEY_NONE;
}
