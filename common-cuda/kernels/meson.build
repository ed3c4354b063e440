# The rules that compile a kernel file once for each lane layer.

kernel_stub = files('stub.cpp.in')

# GCC 12 warns falsely of its own AVX-512 intrinsics, and a precompiled header loses the pragmas
# with which Highway stops that. The scalar layers compile the same kernels with these warnings.
quiet_intrinsics = cpp.get_id() == 'gcc' ? ['-Wno-uninitialized', '-Wno-maybe-uninitialized'] : []

# From GCC 12 on, -O2 includes these. Without them, some kernels take several times as long.
optimised = ['-O2']
if cpp.get_id() == 'gcc' and cpp.version().version_compare('< 12')
  optimised += ['-ftree-vectorize', '-fvect-cost-model=very-cheap']
endif

# Every check on every layer would take a quarter of an hour to compile. So the vector layers get
# those of the heap, and the plain layer, with the same kernels, those of arithmetic and arrays.
vector_sanitizer_args = sanitizer_args
plain_sanitizer_args = get_option('sanitize') == 'thread' ? [] : sanitizer_args
if get_option('sanitize') == 'address' and cpp.get_id() == 'gcc'
  vector_sanitizer_args = ['-fsanitize=address', '-fno-sanitize-address-use-after-scope',
                           '--param=asan-stack=0', '-O1', '-g1', '-w']
  plain_sanitizer_args = [
    '-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow,bounds',
    '-fno-sanitize-recover=all', '-O1', '-w',
  ]
endif

# From the slowest to the fastest. The host executor chooses among them at run time.
# Highway's functions ask for AES, but no kernel uses its instructions.
simd_layers = {
  'x86_64': {
    'sse4': ['-msse4.2', '-maes', '-mpclmul'],
    'avx2': ['-march=haswell', '-maes', '-mtune=skylake'],
    'avx512': ['-march=skylake-avx512'],
  },
  'aarch64': {'neon': ['-march=armv8-a+crypto']},
}.get(host_machine.cpu_family(), {})

wanted_layers = get_option('simd')
native_layer = ''
if 'native' in wanted_layers and get_option('tests').enabled()
  # The tests compare them all.
  wanted_layers = simd_layers.keys()
elif 'native' in wanted_layers and 'neon' in simd_layers
  native_layer = 'neon'
elif 'native' in wanted_layers and 'sse4' in simd_layers and not meson.is_cross_build()
  foreach layer, macro : {'sse4': '__SSE4_2__', 'avx2': '__AVX2__', 'avx512': '__AVX512VL__'}
    if cpp.get_define(macro, args: '-march=native') != ''
      native_layer = layer
    endif
  endforeach
endif

lane_layers = {}
if native_layer == ''
  lane_layers += {'plain': {'cpp_args': ['-DLANE_LAYER=plain', '-DLANES_PLAIN'] + optimised + plain_sanitizer_args}}
endif
foreach layer, flags : simd_layers
  if layer in wanted_layers or layer == native_layer
    lane_layers += {layer: {
      # Optimised in every build type: unoptimised vectors take megabytes of stack.
      'cpp_args': flags + ['-DLANE_LAYER=' + layer, '-DLANES_HIGHWAY'] + optimised +
                  ['-DHWY_COMPILE_ONLY_STATIC'] + quiet_intrinsics + vector_sanitizer_args,
      # Parsing Highway takes longer than compiling most kernels.
      'cpp_pch': meson.current_source_dir() / 'pch/highway_pch.h',
    }}
  endif
endforeach
core_defines += '-DCELLULAR_COMPILED_LAYERS="@0@"'.format(' '.join(lane_layers.keys()))
checked_layer = ['-DLANE_LAYER=checked', '-DLANES_CHECKED', '-O1']

kernel_library = {
  'include_directories': core_include,
  'dependencies': highway.partial_dependency(compile_args: true, includes: true),
  'gnu_symbol_visibility': 'inlineshidden',
}

# nvcc runs as a plain command, because Meson's CUDA language tracks no headers and links the shared
# runtime, with which the libraries would not load on a machine that has no CUDA.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
# Meson would take the copyright year for the version.
nvcc_banner = nvcc.found() ? run_command(nvcc, '--version', check: true).stdout() : 'release 0,'
nvcc_version = nvcc_banner.split('release ')[1].split(',')[0]
with_cuda = get_option('cuda').require(nvcc_version.version_compare('>= 12.6'),
                                       error_message: 'nvcc is older than 12.6').allowed()
if nvcc.found() and not with_cuda
  warning('CUDA is left out, because @0@ is of version @1@ and not 12.6 or later.'.format(
    nvcc.full_path(), nvcc_version))
endif

gpu_archs = get_option('gpu_archs')
if with_cuda and gpu_archs == ['native']
  plan = run_command(nvcc, '-arch=native', '--dryrun', '-x', 'cu', '-c', '/dev/null', check: false).stderr()
  has_gpu = not plan.contains('Cannot find valid GPU')
  # nvcc fails for a GPU that it does not know, which can still run the PTX of the oldest.
  listed = plan.split('__CUDA_ARCH_LIST__=').get(1, '0').split()[0].split(',')[0].to_int() / 10
  gpu_archs = [has_gpu and listed > 75 ? listed.to_string() : '75']
  is_too_old = has_gpu and listed > 0 and listed < 75
  # The tests have a simulated GPU.
  with_cuda = (has_gpu and not is_too_old) or get_option('cuda').enabled() or get_option('tests').enabled()
  if not with_cuda
    warning('CUDA is left out, because this machine has no GPU@0@. -Dcuda=enabled builds it all the same.'.format(
      is_too_old ? ' of sm_75 or later' : ''))
  endif
endif
if not with_cuda
  subdir_done()
endif

cuda_root = fs.parent(fs.parent(nvcc.full_path()))
# conda's toolkit has its headers nowhere else. sbsa is its name for Arm servers.
foreach target : [host_machine.cpu_family(), 'sbsa']
  if fs.is_dir(cuda_root / 'targets' / target + '-linux')
    cuda_root = cuda_root / 'targets' / target + '-linux'
  endif
endforeach
cuda_runtime = declare_dependency(
  compile_args: ['-isystem', cuda_root / 'include'],
  dependencies: [
    cpp.find_library('cudart_static', dirs: [cuda_root / 'lib64', cuda_root / 'lib']),
    cpp.find_library('dl'),
    cpp.find_library('rt'),
  ],
)
core_dependencies += cuda_runtime

# A GPU that is newer than the toolkit runs PTX.
known_archs = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
compiled_archs = []
foreach arch : gpu_archs
  if 'sm_' + arch in known_archs
    compiled_archs += arch
  else
    warning('nvcc @0@ cannot compile for sm_@1@, so that is left out.'.format(nvcc_version, arch))
  endif
endforeach
gpu_archs = compiled_archs.length() > 0 ? compiled_archs : ['75']
core_defines += '-DCELLULAR_OLDEST_CUDA_ARCH=' + gpu_archs[0]
nvcc_flags = [
  '-x', 'cu', '-std=c++20', '-O2', '--fmad=false', '-DLANE_LAYER=warp', '-DLANES_WARP',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra', '-Xfatbin=-compress-all', '-Xptxas=-v',
  # A call of a host function from a kernel only warns, and leaves the kernel empty.
  '-Werror=all-warnings',
  # A driver can compile the oldest one's PTX for any GPU between or after them.
  '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[0]),
]
foreach arch : gpu_archs
  nvcc_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
endforeach
foreach folder : ['common-cuda/include', 'common-cuda/src', 'tests']
  nvcc_flags += '-I' + meson.project_source_root() / folder
endforeach

ccache = find_program('ccache', required: false)
nvcc_rule = {
  # ptxas reports each kernel's registers and local memory into a file beside the object.
  # ccache takes -gencode for -g, and would then share nothing between build folders.
  'command': ['sh', '-c', 'CCACHE_NOHASHDIR=1 "$@" 2>"$0" || { cat "$0" >&2; false; }',
              '@OUTPUT@.ptxas'] + (ccache.found() ? [ccache] : []) +
             [nvcc, nvcc_flags, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  'output': '@BASENAME@.cu.o',
  'depfile': '@BASENAME@.cu.d',
}
