//! The HTTP client, with the authorities and the proxy that the environment names.

use std::env;
use std::sync::Arc;

use ureq::Proxy;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// In the order in which ureq tries them.
const PROXY_VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

pub(super) struct Agent {
    pub http: ureq::Agent,
    /// The variable that names the proxy, if it cannot be understood. ureq would go on without it.
    pub bad_proxy_variable: Option<&'static str>,
    /// Why some authorities could not be read.
    pub root_errors: Vec<String>,
}

impl Agent {
    #[allow(deprecated, reason = "the provider that replaces `ring` takes minutes to build")]
    pub fn from_environment() -> Self {
        let (roots, root_errors) = trusted_roots();
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots).build())
            .user_agent(concat!("tickstone/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("gzip")
            .http_status_as_error(false)
            // The caller follows them, since each may need another choice of proxy.
            .max_redirects(0)
            // A kept connection that the server has closed meanwhile would cost the next download one of its attempts.
            .max_idle_connections(0);

        let is_usable = |name: &&str| env::var(name).is_ok_and(|proxy| Proxy::new(&proxy).is_ok());
        let bad_proxy_variable = PROXY_VARIABLES.into_iter().find(|name| is_set(name)).filter(|name| !is_usable(name));
        Self { http: config.build().new_agent(), bad_proxy_variable, root_errors }
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Those of `SSL_CERT_FILE` and `SSL_CERT_DIR`, or else the system's and Mozilla's.
fn trusted_roots() -> (RootCerts, Vec<String>) {
    let found = rustls_native_certs::load_native_certs();
    let mut roots = found.certs;
    // A bare container has no authorities, and Windows lists only those that it has needed so far.
    if !is_set("SSL_CERT_FILE") && !is_set("SSL_CERT_DIR") {
        roots.extend_from_slice(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    }
    let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned());
    (roots.into(), found.errors.iter().map(ToString::to_string).collect())
}
