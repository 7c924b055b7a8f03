# libsectorsim, static and shared: every object but the command's, with only the names of sectorsim.h visible.
C_FLAGS += -fPIC -fvisibility=hidden
NVCC_FLAGS += -Xcompiler -fPIC,-fvisibility=hidden
LIBRARIES := $(addprefix $(BUILD)/,libsectorsim.a libsectorsim.so.0 sectorsim.pc)
LIBRARY_OBJECTS := $(filter-out $(BUILD)/cli/%,$(OBJECTS)) $(KERNEL_OBJECTS)
# gcc's static OpenMP cannot go into a shared object, and the command alone calls MPI.
LIBRARY_LIBS = $(filter-out $(STATIC_OPENMP) $(if $(WITH_MPI),$(MPI_LIBS)),$(LIBS)) -fopenmp

$(BUILD)/libsectorsim.so.0: $(LIBRARY_OBJECTS) $(BUILD)/settings/link
	@echo "  LINK  $@"
	@$(CC) -shared $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -Wl,-soname,$(@F),--exclude-libs,ALL,-z,nodelete -o $@ $(LIBRARY_OBJECTS) $(LIBRARY_LIBS)

# One object, so that its inner names can be made local, and cannot clash with a client's.
$(BUILD)/libsectorsim.a: $(LIBRARY_OBJECTS) $(BUILD)/settings/link
	@echo "  AR    $@"
	@$(LD) -r --force-group-allocation -o $(@:.a=.o) $(LIBRARY_OBJECTS)
	@objcopy --wildcard --keep-global-symbol='sectorsim_*' $(@:.a=.o)
	@$(AR) rcsD $@ $(@:.a=.o) && rm $(@:.a=.o)

# make/install puts the prefix before it.
$(BUILD)/sectorsim.pc: $(BUILD)/settings/link src/base/version.h make/library.mk
	@printf '%s\n' 'libdir=$${prefix}/lib' 'Name: sectorsim' 'Description: Cellular radio interference simulator' \
	  'Version: $(VERSION)' 'Cflags: -I$${prefix}/include' 'Libs: -L$${libdir} -Wl,-rpath,$${libdir} -lsectorsim' \
	  'Libs.private: $(LIBRARY_LIBS)' >$@
