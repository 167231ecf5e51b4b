/** The route over the network: which thread drives the protocol, and how callers wait for it. */
package io.pgas.internal.network;
