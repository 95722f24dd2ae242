/* ZooKeeper's own header, which declares the threaded client only when asked to. */
#ifndef ZK_CLIENT_API_H
#define ZK_CLIENT_API_H

#ifndef THREADED
#define THREADED
#endif
#include <zookeeper/zookeeper.h>

#endif
