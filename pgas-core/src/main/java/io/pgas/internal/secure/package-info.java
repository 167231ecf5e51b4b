/** Transports around another that keep strangers out: by the cluster's secret, which also encrypts, or else by their user. */
package io.pgas.internal.secure;
