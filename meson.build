project(
  'proctape', 'c',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=3', 'buildtype=debugoptimized'],
)

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
  '-DPROCTAPE_VERSION_STRING="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion', '-Wshadow', '-Wvla', '-Wformat=2', '-Wstrict-prototypes',
    '-Wmissing-prototypes', '-fvisibility=hidden', '-ffunction-sections', '-fdata-sections',
  ),
  language: 'c',
)
foreach name, header : {'fdatasync': 'unistd.h', 'memrchr': 'string.h', 'strverscmp': 'string.h'}
  if not cc.has_header_symbol(header, name, args: '-D_GNU_SOURCE')
    add_project_arguments(
      '-DLACKS_' + name.to_upper(), '-include' + meson.current_source_dir() / 'base/missing_libc.h',
      language: 'c',
    )
  endif
endforeach
root_include = include_directories('.')
public_include = include_directories('include')
build_program = get_option('program').disable_auto_if(meson.is_subproject()).allowed()
build_sampler = get_option('sampler').require(host_machine.system() == 'linux').allowed()

static_dirs = get_option('static_libraries')
if static_dirs != []
  # pkg-config would ask for every library behind libarchive. Dropping unused code needs only these.
  libarchive = []
  foreach name : ['archive', 'lzma', 'bz2', 'nettle']
    libarchive += cc.find_library(name, static: true, dirs: static_dirs)
  endforeach
  libprotobuf_c = cc.find_library('protobuf-c', static: true, dirs: static_dirs)
  libutf8proc = cc.find_library('utf8proc', static: true, dirs: static_dirs)
  libxxhash = cc.find_library('xxhash', static: true, dirs: static_dirs)
  libjansson = cc.find_library('jansson', static: true, dirs: static_dirs)
  libz = cc.find_library('z', static: true, dirs: static_dirs)
  libzstd = cc.find_library('zstd', static: true, dirs: static_dirs)
  add_project_link_arguments('-static', '-Wl,--gc-sections', language: 'c')
else
  # Each oldest version is the first with what is named beside it.
  libarchive = dependency('libarchive', version: '>= 3.2') # archive_entry_is_encrypted
  libprotobuf_c = dependency('libprotobuf-c', version: '>= 1.0', required: build_program) # its ABI
  libutf8proc = dependency('libutf8proc', version: '>= 1.3') # utf8proc_charwidth
  libxxhash = dependency('libxxhash', version: '>= 0.8') # final XXH3 values, which snapshots hold
  libjansson = dependency('jansson', version: '>= 2.11', required: build_program) # json_error_code
  libz = dependency('zlib')
  libzstd = dependency('libzstd', version: '>= 1.4') # ZSTD_compressStream2
endif
libm = cc.find_library('m', required: false)
libfts = cc.has_function('fts_open') ? [] : cc.find_library('fts') # musl has it apart

# One static library a folder. Each depends only on those before it.
subdir('parsers')
subdir('base')
subdir('frame')
subdir('archive')
subdir('snapshot')
subdir('import')
# The library is made with GNU's linker and objcopy.
if static_dirs == [] and host_machine.system() == 'linux'
  subdir('lib')
endif
if not build_program
  subdir_done()
endif

subdir('engine')
if build_sampler
  subdir('sampler')
endif
subdir('proto')
subdir('export')
subdir('history')
subdir('moment')
subdir('report')
subdir('cli')
if not build_sampler
  subdir_done()
endif

subdir('packaging')

if not meson.is_subproject() and static_dirs == []
  subdir('tests/workloads')
  subdir('bench')
endif

if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
  subdir('fuzz')
endif
