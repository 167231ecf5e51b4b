/** The core's transport over Aeron UDP, with a media driver that runs on the caller's threads. */
package io.pgas.aeron.internal;
