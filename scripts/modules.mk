# The GPU bindings. Each is built if its SDK's headers are there, and is loaded only by helper processes.

BINDING_HEADERS := runner/device/device.h runner/device/binding.h
MODULE = @mkdir -p $(@D) && echo "$(CC) ... -o $@ $<" && $(CC) $(BASE_FLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -shared -o $@ $<
# Naming /usr/include as a system folder would break the order of the compiler's own.
sdk_headers = $(if $(filter /usr/include,$1),,-isystem $1) -DSDK_HEADERS='"$1"'
sdk_libraries = $(foreach folder,$(wildcard $1),-L$(folder) -Wl,-rpath,$(folder))

ifneq ($(wildcard $(ROCM_PATH)/include/hip/hip_runtime_api.h),)
MODULES += $(BUILD)/modules/hip.so $(BUILD)/modules/hiprtc.so
endif
HIP_FLAGS := -D__HIP_PLATFORM_AMD__ $(call sdk_headers,$(ROCM_PATH)/include) $(call sdk_libraries,$(ROCM_PATH)/lib)
# Before HIP 6, hipRTC is part of the runtime's library.
HIPRTC_LIBRARY := $(if $(wildcard $(ROCM_PATH)/lib/libhiprtc.so $(ROCM_PATH)/lib/*-linux-gnu/libhiprtc.so),hiprtc,amdhip64)

$(BUILD)/modules/hip.so: runner/device/modules/hip.c $(BINDING_HEADERS)
	$(MODULE) $(HIP_FLAGS) -lamdhip64

$(BUILD)/modules/hiprtc.so: runner/device/modules/hiprtc.c $(BINDING_HEADERS)
	$(MODULE) $(HIP_FLAGS) -l$(HIPRTC_LIBRARY)

ifneq ($(wildcard $(CUDA_PATH)/include/nvrtc.h),)
MODULES += $(BUILD)/modules/cuda.so $(BUILD)/modules/nvrtc.so
endif
CUDA_FLAGS := $(call sdk_headers,$(CUDA_PATH)/include) $(call sdk_libraries,$(CUDA_PATH)/lib64)

$(BUILD)/modules/cuda.so: runner/device/modules/cuda.c $(BINDING_HEADERS)
	$(MODULE) $(CUDA_FLAGS) -L$(CUDA_PATH)/lib64/stubs -lcuda

$(BUILD)/modules/nvrtc.so: runner/device/modules/nvrtc.c $(BINDING_HEADERS)
	$(MODULE) $(CUDA_FLAGS) -lnvrtc

all: $(MODULES)

# The HIP bindings on HIP's NVIDIA platform, which lets an NVIDIA card test them. HIP 5's headers
# need those of CUDA 12: HIP_NVIDIA_CUDA is a folder with their include/ and lib/.
HIP_NVIDIA_CUDA ?= $(CUDA_PATH)
HIP_NVIDIA_FLAGS := -D__HIP_PLATFORM_NVIDIA__ $(call sdk_headers,$(HIP_NVIDIA_CUDA)/include) \
	-idirafter $(ROCM_PATH)/include -Wno-deprecated-declarations

hip-nvidia: $(BUILD)/perfsweep $(BUILD)/hip-nvidia/hip.so $(BUILD)/hip-nvidia/hiprtc.so
	@echo "Use it with: PERFSWEEP_MODULES=$(BUILD)/hip-nvidia $(BUILD)/perfsweep run SUITE --device hip"

$(BUILD)/hip-nvidia/hip.so: runner/device/modules/hip.c $(BINDING_HEADERS)
	$(MODULE) $(HIP_NVIDIA_FLAGS) -L$(HIP_NVIDIA_CUDA)/lib -L$(HIP_NVIDIA_CUDA)/lib64 -L$(CUDA_PATH)/lib64/stubs \
		-lcudart_static -lcuda -ldl -lrt -lpthread

$(BUILD)/hip-nvidia/hiprtc.so: runner/device/modules/hiprtc.c $(BINDING_HEADERS)
	$(MODULE) $(HIP_NVIDIA_FLAGS) $(call sdk_libraries,$(CUDA_PATH)/lib64) -lnvrtc
