#ifndef API_CONFIG_H
#define API_CONFIG_H

#include "runtime/client.h"

extern const zkl_config default_config;

#endif
