extern "C" void* provider_host() { return nullptr; }
