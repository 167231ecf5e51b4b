/** A transport around another that authenticates and encrypts its frames with the cluster's secret. */
package io.pgas.internal.secure;
