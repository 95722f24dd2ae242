/* Everything that a test against a real server may use. */
#ifndef SUPPORT_SUPPORT_H
#define SUPPORT_SUPPORT_H

#include "actor.h"
#include "crowd.h"
#include "inspector.h"
#include "process.h"
#include "proxy.h"
#include "resolver.h"
#include "server.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#endif
