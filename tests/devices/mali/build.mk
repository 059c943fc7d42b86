device_models += tests/devices/mali/model.so
