//! The byte streams that can lead to a device.

use std::{io, path::PathBuf};

use blakesmith_link::INITIAL_BAUD;
use serial2_tokio::SerialPort;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
};

/// What the host may do about a line's baud rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speed {
    Fixed,
    AsNeeded,
    UpTo(u32),
}

pub trait Line: Send + Sync + 'static {
    type Port: AsyncRead + AsyncWrite + Unpin + Send;

    /// Opens it at [`INITIAL_BAUD`].
    fn open(&self) -> impl Future<Output = io::Result<Self::Port>> + Send;

    fn speed(&self) -> Speed;

    fn set_baud(&self, port: &mut Self::Port, baud: u32) -> io::Result<()>;
}

pub struct SerialLine {
    pub path: PathBuf,
    pub baud: Option<u32>,
}

impl Line for SerialLine {
    type Port = SerialPort;

    async fn open(&self) -> io::Result<SerialPort> {
        let port = SerialPort::open(&self.path, INITIAL_BAUD).map_err(|error| {
            if error.kind() != io::ErrorKind::PermissionDenied {
                return error;
            }
            io::Error::other(format!("{error}; join the group that owns it, usually dialout"))
        })?;
        port.discard_buffers()?;
        Ok(port)
    }

    fn speed(&self) -> Speed {
        self.baud.map_or(Speed::AsNeeded, Speed::UpTo)
    }

    fn set_baud(&self, port: &mut SerialPort, baud: u32) -> io::Result<()> {
        let mut settings = port.get_configuration()?;
        settings.set_baud_rate(baud)?;
        port.set_configuration(&settings)
    }
}

pub struct TcpLine {
    pub host: String,
    pub port: u16,
}

impl Line for TcpLine {
    type Port = TcpStream;

    async fn open(&self) -> io::Result<TcpStream> {
        let stream = TcpStream::connect((self.host.as_str(), self.port)).await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }

    fn speed(&self) -> Speed {
        Speed::Fixed
    }

    fn set_baud(&self, _: &mut TcpStream, _: u32) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
