if static_dirs == []
  curses = dependency('ncursesw')
else
  curses = []
  foreach name : ['ncursesw', 'tinfo']
    curses += cc.find_library(name, static: true, dirs: static_dirs)
  endforeach
endif

# ncurses also takes a compiled description in $TERMINFO itself. That of screen asks little.
fallback = run_command(find_program('infocmp'), '-0', '-q', '-Q2', 'screen', check: true)
fallback_terminal = configuration_data()
fallback_terminal.set_quoted('FALLBACK_NAME', 'screen')
fallback_terminal.set_quoted('FALLBACK_TERMINFO', fallback.stdout().strip().split('\n')[-1])
configure_file(output: 'fallback_terminal.h', configuration: fallback_terminal)

top_command_sources = files('display.c', 'source.c', 'times.c', 'top.c')
