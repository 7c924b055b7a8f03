# Compiles and links the program.

# ---- Libraries
pkg = $(shell pkg-config $(1) $(2) 2>/dev/null)
HDF5_PACKAGE := $(firstword $(foreach name,hdf5-serial hdf5,$(if $(call pkg,--modversion,$(name)),$(name))))
HDF5_CFLAGS ?= $(call pkg,--cflags,$(HDF5_PACKAGE))
HDF5_LIBS ?= $(call pkg,--libs-only-L,$(HDF5_PACKAGE)) -lhdf5_hl -lhdf5
LIBCONFIG_CFLAGS ?= $(call pkg,--cflags,libconfig)
LIBCONFIG_LIBS ?= $(call pkg,--libs-only-L,libconfig) -lconfig
# Optional: without libzip and Expat, PAFX antenna files are refused.
ifeq ($(origin PAFX_LIBS),undefined)
  PAFX_LIBS := $(call pkg,--libs,libzip expat)
endif
PAFX_CFLAGS ?= $(call pkg,--cflags,libzip expat)

MPICC ?= mpicc
MPI_CFLAGS ?= $(shell $(MPICC) --showme:compile 2>/dev/null)
MPI_LIBS ?= $(shell $(MPICC) --showme:link 2>/dev/null)
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(MPI_CFLAGS))
WITH_MPI := $(filter-out 0,$(MPI))

# ---- Flags
CFLAGS ?= -O2 -g1
# Bit equality needs every operation rounded as written, so these come after any that the user gives.
EXACT := -fno-fast-math -ffp-contract=off -fno-math-errno
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fsanitize=float-cast-overflow -fno-sanitize-recover=all)
INCLUDES := -I. -Isrc -Iinclude -D_POSIX_C_SOURCE=200809L -DH5_USE_110_API $(if $(PAFX_LIBS),-DWITH_PAFX) \
            $(patsubst -I%,-isystem %,$(HDF5_CFLAGS) $(LIBCONFIG_CFLAGS) $(PAFX_CFLAGS))
C_FLAGS = -std=c11 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(EXACT) $(SANITIZERS) -fopenmp
# gcc's OpenMP is linked statically where it can be; cli/process.c says why.
STATIC_OPENMP := $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),,$(wildcard $(shell $(CC) -print-file-name=libgomp.a 2>/dev/null)))
LIBS := $(HDF5_LIBS) $(LIBCONFIG_LIBS) $(PAFX_LIBS) $(if $(WITH_MPI),$(MPI_LIBS)) $(STATIC_OPENMP) -ldl -lpthread -lm

# ---- Host objects
X86 := $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null))
SIMD := all
VECTOR_SETS := portable $(if $(X86),$(filter $(SIMD:all=%),avx2 avx512))
# For `make run`: the widest that this processor has. A build for all is kept, as with the GPU's.
QUICK_SIMD = $(or $(shell grep -qsx SIMD=all $(BUILD_RECORD) && echo all),$(shell grep -qsw avx512bw /proc/cpuinfo && echo avx512),avx2)
# Where it is only the fallback, it spends its time in libm's fmaf.
VECTOR_FLAGS_portable := $(if $(X86),-O1)
VECTOR_FLAGS_avx2 := -mavx2 -mfma
VECTOR_FLAGS_avx512 := -mavx512f -mavx512bw -mavx512dq -mfma
VECTOR_SOURCES := src/engine/cpu_vector_clusters.c src/engine/cpu_vector_kernels.c
HOST_SOURCES := $(filter-out $(VECTOR_SOURCES) cli/transport_%.c,$(wildcard src/*/*.c cli/*.c)) \
                cli/transport_$(if $(WITH_MPI),mpi,absent).c
OBJECTS := $(HOST_SOURCES:%.c=$(BUILD)/%.o) $(foreach set,$(VECTOR_SETS),$(VECTOR_SOURCES:%.c=$(BUILD)/%.$(set).o))

# ---- CUDA
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
VARIANTS := lean heavy tensor
OLDEST_CUDA := 11.8
# One of each family from Turing on. A build also holds the PTX of its last, which serves later GPUs.
FAMILIES := 75 80 86 90 100 120
ifneq ($(NVCC),)
  CUDA_ROOT := $(shell $(NVCC) --dryrun -x cu -c /dev/null 2>&1 | sed -n 's/^\#\$$ TOP=//p' | head -n 1)
  CUDA_INCLUDES := $(if $(CUDA_ROOT),-isystem $(CUDA_ROOT)/include)
  ALL_ARCHS := $(filter $(subst sm_,,$(shell $(NVCC) --list-gpu-code 2>/dev/null)),$(FAMILIES))
  ARCHS := $(or $(filter-out all,$(subst sm_,,$(ARCH))),$(ALL_ARCHS))
  # The families of this machine's GPUs: for each, the newest that it runs.
  LOCAL_ARCHS = $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | while read -r gpu; do \
                  for arch in $(ALL_ARCHS); do [ $$arch -le "$$gpu" ] 2>/dev/null && echo $$arch; done | tail -n 1; done | sort -nu)
  # What the last finished build in this folder was for; nothing if it had no kernels.
  LAST_ARCH = $(shell grep -qs '^NVCC=.' $(BUILD_RECORD) && sed -n 's/^ARCH=$$/all/p; s/^ARCH=//p' $(BUILD_RECORD))
  # For `make run` and the checks. A build for all is kept, as it serves too and may be meant for installing.
  # Without a GPU to go by, the oldest family: its PTX runs on all the others.
  QUICK_ARCH = $(or $(ARCH),$(filter all,$(LAST_ARCH)),$(LOCAL_ARCHS),$(LAST_ARCH),$(firstword $(FAMILIES)))
  ptx = compute_$(or $(filter $(PTX_FOR_$(1)),$(ARCHS)),$(1))
  GENCODE = $(if $(filter native,$(ARCHS)),-arch=native,$(foreach arch,$(ARCHS),-gencode arch=$(call ptx,$(arch)),code=sm_$(arch)) \
            -gencode arch=$(call ptx,$(lastword $(ARCHS))),code=$(call ptx,$(lastword $(ARCHS))))
  NVCC_FLAGS = -std=c++17 -O3 -I. -Isrc $(GENCODE) -fmad=false -Xptxas -v \
               -Xcompiler -ffp-contract=off,-Wall,-Wextra $(if $(WERROR),-Werror all-warnings -Xcompiler -Werror)
  # Code for several families would otherwise be three quarters of the program.
  NVCC_FLAGS += $(if $(word 2,$(ARCHS)),-Xfatbin -compress-all)
  SUPPORT_KERNELS := $(filter-out $(VARIANTS),$(basename $(notdir $(wildcard cuda/*.cu))))
  SUPPORT_OBJECTS := $(SUPPORT_KERNELS:%=$(BUILD)/cuda/%.cu.o)
  # Only the variants are tuned to each family. The others' PTX is the same within these pairs, so it is made once.
  $(SUPPORT_OBJECTS): private PTX_FOR_86 := 80
  $(SUPPORT_OBJECTS): private PTX_FOR_120 := 100
  OBJECTS += $(patsubst %.c,$(BUILD)/%.o,$(filter-out cuda/absent.c,$(wildcard cuda/*.c))) $(SUPPORT_OBJECTS)
  KERNEL_OBJECTS := $(VARIANTS:%=$(BUILD)/cuda/%.cu.o) $(BUILD)/resources/all.o
  LIBS += $(if $(CUDA_ROOT),-L$(CUDA_ROOT)/lib64 -L$(CUDA_ROOT)/lib) -lcudart_static -ldl -lrt -lpthread -lstdc++
else
  OBJECTS += $(BUILD)/cuda/absent.o
endif

# For CI's thousands of short runs. Debian's shared HDF5 loads curl and 30 other libraries, a fifth of their time.
HDF5_ARCHIVES := -l:libhdf5_hl.a -l:libhdf5.a -Wl,--push-state,--as-needed -lcurl -lcrypto -lsz -lz -Wl,--pop-state
PROGRAM_LIBS = $(if $(STATIC_HDF5),$(subst -lhdf5_hl -lhdf5,$(HDF5_ARCHIVES),$(LIBS)),$(LIBS))
LINK = @echo "  LINK  $@"; $(CC) $(CFLAGS) $(SANITIZERS) -fopenmp $(LDFLAGS) -o $@ $(filter %.o,$^) $(PROGRAM_LIBS)

# These take most of the time. Started first, they leave the short files to even out the cores at the end.
SLOW_OBJECTS := $(filter %.cu.o $(addprefix %.,$(VECTOR_SETS:=.o)),$(KERNEL_OBJECTS) $(OBJECTS))

$(BUILD)/sectorsim: $(SLOW_OBJECTS) $(OBJECTS) $(KERNEL_OBJECTS) $(BUILD)/settings/link
	$(LINK)

$(BUILD)/%.o: %.c $(BUILD)/settings/c
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(C_FLAGS) $(if $(filter cuda/%,$<),$(CUDA_INCLUDES)) -MMD -MP -c $< -o $@

$(BUILD)/cli/transport_mpi.o: cli/transport_mpi.c $(BUILD)/settings/c $(BUILD)/settings/mpi
	@$(if $(MPI_LIBS),true,echo "MPI=1 needs Open MPI's mpicc, or MPI_CFLAGS= and MPI_LIBS=. On Debian and Ubuntu: sudo apt-get install libopenmpi-dev openmpi-bin" >&2; exit 1)
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(C_FLAGS) $(MPI_INCLUDES) -MMD -MP -c $< -o $@

# Without traps the compiler may work out both sides of a choice, which changes no value.
define vector_rule
$(BUILD)/%.$(1).o: %.c $(BUILD)/settings/c
	@mkdir -p $$(@D)
	@echo "  CC    $$< ($(1))"
	@$$(CC) $$(C_FLAGS) $(if $(SANITIZE),,-O3) -fno-trapping-math $(VECTOR_FLAGS_$(1)) -DKERNELS_NAME='"$(1)"' \
	  -DKERNELS=$(1)_kernels -DCLUSTER_KERNELS=$(1)_cluster_kernels -MMD -MP -c $$< -o $$@
endef
$(foreach set,$(VECTOR_SETS),$(eval $(call vector_rule,$(set))))

# ptxas's report stays beside the object, for `sectorsim backends` and the register budget.
define compile_kernel
@mkdir -p $(@D)
@echo "  NVCC  $< $(1)"
@$(NVCC) $(NVCC_FLAGS) $(1) -MMD -MP -MF $(@:.o=.d) -c $< -o $@ 2>$(@:.o=.log) || { cat $(@:.o=.log) >&2; exit 1; }
@grep -Ev '^ptxas info|bytes stack frame' $(@:.o=.log) >&2 || true
endef

define compile_resources
@mkdir -p $(@D)
@awk -v format=c -f cuda/resources.awk $(patsubst %.o,%.log,$(filter %.o,$^)) >$(@:.o=.c)
@$(CC) $(C_FLAGS) -c $(@:.o=.c) -o $@
endef

$(BUILD)/cuda/%.cu.o: cuda/%.cu $(BUILD)/settings/nvcc
	$(call compile_kernel)

$(BUILD)/resources/all.o: $(VARIANTS:%=$(BUILD)/cuda/%.cu.o) cuda/resources.awk
	$(compile_resources)

$(VARIANTS:%=$(BUILD)/resources/%.o): $(BUILD)/resources/%.o: $(BUILD)/cuda/%.cu.o cuda/resources.awk
	$(compile_resources)

$(VARIANTS:%=$(BUILD)/sectorsim-%): $(BUILD)/sectorsim-%: $(OBJECTS) $(BUILD)/cuda/%.cu.o $(BUILD)/resources/%.o
	$(LINK)

.PHONY: $(VARIANTS) needs-nvcc nvcc-version settings
$(VARIANTS): %: needs-nvcc $(if $(NVCC),$(BUILD)/sectorsim-%)
	@awk -f cuda/resources.awk $(BUILD)/cuda/$*.cu.log

needs-nvcc:
	@$(if $(NVCC),true,echo "This target needs nvcc, from the CUDA toolkit, on the PATH or as NVCC=." >&2; exit 1)

nvcc-version:
	@found=$$($(NVCC) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p'); \
	printf '%s\n' $(OLDEST_CUDA) "$$found" | sort -CV || { \
	  echo "The GPU backends need CUDA $(OLDEST_CUDA) or newer, but $(NVCC) is from CUDA $${found:-of an unknown version}."; \
	  echo "Give make a newer one as NVCC=/path/to/nvcc, or an empty NVCC= to build for the CPU alone."; exit 1; } >&2

# Each file holds the settings that its objects were built with, and changes only when they do.
SETTINGS_c = $(CC) $(C_FLAGS)
SETTINGS_nvcc = $(NVCC) $(NVCC_FLAGS)
SETTINGS_link = $(LDFLAGS) $(PROGRAM_LIBS) $(WITH_MPI) $(VECTOR_SETS)
SETTINGS_mpi = $(MPI_CFLAGS)
SETTINGS := $(addprefix $(BUILD)/settings/,c nvcc link mpi)
$(SETTINGS): settings ;

# One job writes them all: make -j puts the objects that wait for a second one at the back of its queue.
settings: $(if $(NVCC),nvcc-version)
	@CC='$(CC)' make/setup verify $(INCLUDES) $(CPPFLAGS)
	@mkdir -p $(BUILD)/settings
	@$(foreach file,$(SETTINGS),text='$(SETTINGS_$(notdir $(file)))'; echo "$$text" | cmp -s - $(file) || echo "$$text" >$(file);)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
